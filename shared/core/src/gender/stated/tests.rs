use super::{
    Naming, Person, Questions, Statement, Verdict, Voices, find_everybody, find_everybody_with,
    find_people,
};

/// Each person's noun, followed by =m or =f if stated, and by ?m or ?f if possible.
fn describe(text: &str, found: Vec<Person>) -> String {
    let mut people = Vec::new();
    for Person { span, gender, .. } in found {
        let noun = &text[span];
        people.push(match gender {
            Statement::Stated(form) => format!("{noun}={form:.1}"),
            Statement::Possible(form) => format!("{noun}?{form:.1}"),
            Statement::Unstated => noun.to_owned(),
        });
    }
    people.join(", ")
}

#[test]
fn each_person_is_stated_possible_or_unstated() {
    let cases = [
        ("The nurse is here.", "nurse"),
        ("The nurse lost their keys.", "nurse"),
        ("Be patient and cook the rice.", ""),
        ("My niece is a surgeon.", "surgeon=f"),
        ("My niece has a surgeon.", "surgeon"),
        ("My niece's surgeon left.", "surgeon"),
        (
            "He wants to become a flight attendant.",
            "flight attendant=m",
        ),
        ("She found a job as a welder.", "welder=f"),
        ("The men who work as nurses are tired.", "nurses=m"),
        ("The diver found Greek vases near her boat.", "diver=f"),
        ("My mother and my aunt are pilots.", "pilots=f"),
        ("My mother and my uncle are pilots.", "pilots"),
        ("He makes a good nurse.", "nurse=m"),
        ("He made a good friend.", "friend"),
        ("She is not much of a dancer.", "dancer=f"),
        ("She calls herself a poet.", "poet=f"),
        ("She found herself a lawyer.", "lawyer"),
        ("A plumber came. The poor woman was wet.", "plumber=f"),
        ("A doctor came. The woman was in bed.", "doctor"),
        ("My aunt, once a pilot, now paints.", "pilot=f"),
        ("We met the owner, a woman of ninety.", "owner=f"),
        ("As a pilot, she travels a lot.", "pilot=f"),
        ("My sisters are lawyers.", "lawyers=f"),
        ("Mr. Okafor, the librarian, retired.", "librarian=m"),
        ("The judge is a young woman.", "judge=f"),
        ("The judge has a daughter.", "judge"),
        ("A male nurse met the CEO.", "nurse=m, CEO"),
        ("Sarah is a plumber.", "plumber?f"),
        ("She phoned the doctor.", "doctor"),
        ("He is going to the doctor.", "doctor"),
        ("The doctor called my mother.", "doctor"),
        ("She is the doctor's daughter.", "doctor"),
        ("She is as tall as the doctor.", "doctor"),
        ("I met his wife. The doctor was late.", "doctor"),
        ("I told my husband I am a nurse.", "nurse"),
        ("The doctor wants to see her today.", "doctor"),
        ("The nurse asked the porter to call her.", "nurse=f, porter"),
        ("She phoned her doctor.", "doctor"),
        ("The doctor phoned him.", "doctor"),
        ("The doctor packed her bag.", "doctor=f"),
        ("The baker is ill. He stays at home.", "baker=m"),
        ("When she left, the baker locked up.", "baker=f"),
        (
            "The baker introduced herself to the tailor.",
            "baker=f, tailor",
        ),
        (
            "The baker paid the tailor because she was grateful.",
            "baker?f, tailor?f",
        ),
        (
            "My aunt paid the tailor because she was grateful.",
            "tailor?f",
        ),
        ("The baker[+F] paid the tailor [+m].", "baker=f, tailor=m"),
        ("When I phoned my mother, the doctor was busy.", "doctor"),
        ("My mother, a doctor in Leeds, was busy.", "doctor=f"),
        ("Sarah King is a teacher.", "teacher?f"),
        ("The doctor hurt his back.", "doctor=m"),
        ("The nurse took his blood pressure.", "nurse?m"),
        ("The doctor made her happy.", "doctor"),
        ("The teacher let her go.", "teacher"),
        (
            "The optician mended his glasses and thanked him.",
            "optician?m",
        ),
        ("Thanks to a stubborn lawyer, she was released.", "lawyer?f"),
        (
            "The driver watched the host wrap herself in a towel.",
            "driver?f, host?f",
        ),
        (
            "The poet advised the linguist not to blame herself.",
            "poet, linguist=f",
        ),
        (
            "The poet promised the linguist to behave herself.",
            "poet=f, linguist",
        ),
        (
            "Because she was choking, the baker slapped the tailor.",
            "baker?f, tailor?f",
        ),
        ("Our neighbour shaved off his beard.", "neighbour=m"),
        ("The patient is pregnant.", "patient=f"),
        ("The suspect was arrested at her home.", "suspect=f"),
        ("She became the first Black governor.", "governor=f"),
        ("The server dropped her tray.", "server=f"),
        ("The farrier lost her hat.", "farrier=f"),
        ("She worked as a Red Cross ambassador.", "ambassador=f"),
        ("Being a pilot, my boyfriend packs fast.", "pilot=m"),
        ("Ma'am, you are a wonderful machinist.", "machinist=f"),
        ("I'm no scholar, madam.", "scholar"),
        ("She is editor of a weekly.", "editor=f"),
        (
            "My mother, a doctor and writer, lives here.",
            "doctor=f, writer=f",
        ),
        ("She is a historian and author.", "historian=f, author=f"),
        ("She is a poet rather than a critic.", "poet=f, critic=f"),
        ("She is a maker rather than a critic.", "critic"),
        ("Sarah is a plumber, he said.", "plumber?f"),
        ("Captain Reyes landed her plane.", "Captain=f"),
        ("She is one of our best surgeons.", "surgeons?f"),
        (
            "The lawyer told her client that he was safe.",
            "lawyer?f, client?m",
        ),
        ("The lawyer read her will aloud.", "lawyer?f"),
        ("The chairman left.", "chairman"),
        ("The team captain lost her voice.", "captain=f"),
    ];
    let mut wrong = Vec::new();
    for (text, expected) in cases {
        let found = describe(text, find_people(text));
        if found != expected {
            wrong.push(format!("{text} gives [{found}], not [{expected}]"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_group_is_found_unless_its_word_is_a_verb_or_describes_a_noun() {
    for (text, expected) in [
        ("The committee thanked everybody.", "committee everybody"),
        (
            "Young families need the council's help.",
            "families council",
        ),
        ("The family car is old.", ""),
        ("We will board at noon.", ""),
    ] {
        let everybody = find_everybody(text, Voices::default()).into_iter();
        let groups = everybody.filter(|person| person.naming == Naming::Group);
        let words = Vec::from_iter(groups.map(|group| &text[group.span]));
        assert_eq!(words.join(" "), expected);
    }
}

/// Each of `verdicts` is a word, how likely it is a person, and how likely it has the gender of the
/// text's first gender word.
#[track_caller]
fn check_with_verdicts(text: &str, verdicts: &[(&str, f32, f32)], expected: &str) {
    let verdict = |&(word, is_person, is_stated): &(&str, f32, f32)| {
        let start = text.find(word).unwrap();
        Verdict {
            span: start..start + word.len(),
            is_person,
            cue: Questions::about(text).cues.first().cloned(),
            is_stated,
        }
    };
    let verdicts = Vec::from_iter(verdicts.iter().map(verdict));
    let mut people = find_everybody_with(text, Voices::default(), &verdicts);
    people.retain(|person| person.naming == Naming::Noun);
    assert_eq!(describe(text, people), expected);
}

#[test]
fn verdicts_decide_what_grammar_leaves_open_and_nothing_else() {
    let two = "The baker paid the tailor because she was grateful.";
    check_with_verdicts(
        two,
        &[("baker", 1.0, 0.99), ("tailor", 1.0, 0.01)],
        "baker=f, tailor",
    );
    check_with_verdicts(
        two,
        &[("baker", 1.0, 0.6), ("tailor", 1.0, 0.4)],
        "baker?f, tailor?f",
    );
    check_with_verdicts(
        "The vet says the cat is fine, she is asleep.",
        &[("vet", 1.0, 0.01)],
        "vet?f",
    );
    check_with_verdicts("The zorb lost her hat.", &[("zorb", 0.99, 0.99)], "zorb=f");
    check_with_verdicts(
        "The printer jams, and the clerk says she is sorry.",
        &[("printer", 0.9, 0.8), ("clerk", 1.0, 0.4)],
        "clerk=f",
    );
    check_with_verdicts("The boxer barked.", &[("boxer", 0.001, 0.0)], "");

    check_with_verdicts(
        "My niece is a surgeon.",
        &[("surgeon", 1.0, 0.01)],
        "surgeon=f",
    );
    check_with_verdicts(
        "Sarah is a plumber, he said.",
        &[("plumber", 1.0, 0.99)],
        "plumber?f",
    );
}

#[test]
fn questions_keep_the_places_of_a_text_with_marks_and_markup() {
    let text = "<b>THE</b> COOK[+F] LIKES HIS AUNT";
    let questions = Questions::about(text);
    let words = Vec::from_iter(questions.words.iter().map(|word| &text[word.clone()]));
    let cues = Vec::from_iter(questions.cues.iter().map(|cue| &text[cue.span.clone()]));
    assert_eq!([words, cues], [["COOK", "LIKES"], ["HIS", "AUNT"]]);
    assert_eq!(questions.text, "   the     cook     likes his aunt");
}
