//! Translators' files come back with just the repaired words and the marks for review changed.

use std::fs;

use super::{flagged, report};
use crate::support::Doctora;

tests! {
    tables_and_plain_lines_are_repaired_byte_for_byte,
    xliff_tmx_and_po_keep_their_markup_and_are_marked_for_review,
    a_file_keeps_its_encoding,
    subtitles_and_parallel_files_give_context,
    a_workbook_changes_only_in_its_repaired_cells,
    a_file_that_cannot_be_checked_is_refused_with_the_cause,
    translate_fills_in_xliff_and_po,
}

/// A file before and after a command, which differ where it has `«before»after»`.
struct Edited {
    before: String,
    after: String,
}

impl Edited {
    fn new(marked: &str) -> Self {
        let mut parts = marked.split('«');
        let start = parts.next().unwrap();
        let mut edited = Self {
            before: start.into(),
            after: start.into(),
        };
        for part in parts {
            let [before, after, rest] = Vec::from_iter(part.split('»'))[..] else {
                panic!("{part} is not marked in full");
            };
            edited.before.extend([before, rest]);
            edited.after.extend([after, rest]);
        }
        edited
    }
}

/// `arguments` start with the file's name. The repaired file must be clean, and stay as it is.
#[track_caller]
fn check_repair(doctora: &Doctora, arguments: &str, marked: &str) {
    let Edited { before, after } = Edited::new(marked);
    let name = arguments.split(' ').next().unwrap();
    for (given, is_clean) in [(&before, false), (&after, true)] {
        doctora.write(name, given);
        assert_eq!(
            flagged(doctora, &format!("--lang de {arguments}")).is_empty(),
            is_clean,
            "{given}"
        );
        assert_eq!(
            doctora.ok(&format!("repair --rules-only --lang de {arguments}"), ""),
            after
        );
    }
}

fn tables_and_plain_lines_are_repaired_byte_for_byte() {
    let doctora = Doctora::new();
    check_repair(
        &doctora,
        "tab.csv",
        "en,de\n\"Job:\tshe is a pilot.\",Sie ist «Pilot»Pilotin».\nYes.,Ja.\n",
    );
    for (name, marked) in [
        (
            "plain.tsv",
            "It rains.\tEs regnet.  \n\nShe is a \"doctor\".\tSie ist \"«Arzt»Ärztin»\".\tnote",
        ),
        (
            "swapped.tsv",
            "id\tde-DE\ten-US\r\n7\tSie ist «Arzt»Ärztin».\tShe is a doctor.\r\n",
        ),
        (
            "excel.csv",
            "\u{feff}Our strings;\r\nEnglish;German\r\n\"\"\"Hi\"\"; she is\r\na doctor.\";\"\"\"Hallo\"\"; sie ist\r\n«Arzt»Ärztin».\"\r\n;\r\n",
        ),
        (
            "barred.txt",
            "She is a doctor. |||  Sie ist «Arzt»Ärztin».\n",
        ),
    ] {
        check_repair(&doctora, name, marked);
    }
}

const XLIFF_1: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<xliff version='1.2' xmlns="urn:oasis:names:tc:xliff:document:1.2">
  <file source-language="en-GB" target-language="de-AT" datatype="html" original="a.html"><body>
    <!-- Sie ist Arzt. -->
    <trans-unit id="1" approved="«yes»no»">
      <source>Ms <x id="1"/> is our <g id="2">new doctor</g> &amp; she is kind.</source>
      <target state="«final»needs-review-translation»">Frau <x id="1"/> ist «unser»unsere» <g id="2">«neuer»neue» «Arzt»Ärztin»</g> &amp; sie ist nett.</target>
      <alt-trans><target>Er ist Arzt.</target></alt-trans>
    </trans-unit>
    <trans-unit id="2" translate="no"><source>She is a pilot.</source><target>Sie ist Pilot.</target></trans-unit>
  </body></file>
</xliff>
"#;

const XLIFF_2: &str = r#"<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de">
<file id="f"><unit id="u"><notes><note>Arzt</note></notes>
<segment state="«final»translated»"«» subState="doctora:needs-review"»><source>She is a <pc id="1">doctor</pc>.</source><target>Sie ist <pc id="1">«Arzt»Ärztin»</pc>.</target></segment>
</unit></file></xliff>"#;

const TMX: &str = r#"<?xml version="1.0"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en"/><body><tu tuid="9">
<tuv xml:lang="fr"><seg>Elle est médecin.</seg></tuv>
<tuv xml:lang="DE-DE">«»<prop type="x-review">Gender changed by Doctora</prop>»<seg>Sie ist <bpt i="1">&lt;b></bpt>«Arzt»Ärztin»<ept i="1">&lt;/b></ept>.</seg></tuv>
<tuv xml:lang="en"><seg>She is a <bpt i="1">&lt;b></bpt>doctor<ept i="1">&lt;/b></ept>.</seg></tuv>
</tu></body></tmx>"#;

const PO: &str = r#"msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\n"

#: driver.c:12
#,«» fuzzy,» c-format
msgid "Your driver %s is on her way.\n"
msgstr ""
"«Ihr»Ihre» "
"«Fahrer»Fahrerin» %s ist unterwegs.\n"

# A translator's comment.
«»#, fuzzy
»msgctxt "staff"
msgid "She is a \"doctor\"."
msgstr "Sie ist \"«Arzt»Ärztin»\"."

#~ msgid "She is a pilot."
#~ msgstr "Sie ist Pilot."
"#;

fn xliff_tmx_and_po_keep_their_markup_and_are_marked_for_review() {
    let doctora = Doctora::new();
    for (name, marked) in [
        ("one.xlf", XLIFF_1),
        ("two.xliff", XLIFF_2),
        ("memory.tmx", TMX),
        ("de.po", PO),
    ] {
        check_repair(&doctora, name, marked);
        check_repair(&doctora, "unnamed", &marked.replace('\n', "\r\n"));
    }
}

fn a_file_keeps_its_encoding() {
    let doctora = Doctora::new();
    let table = Edited::new(
        "\u{feff}She is a good doctor.\tSie ist «ein guter Arzt»eine gute Ärztin».\r\n",
    );
    let po = Edited::new(&PO.replace("UTF-8", "ISO-8859-1"));
    let utf16: fn(&str) -> Vec<u8> =
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: fn(&str) -> Vec<u8> = |text| text.chars().map(|letter| letter as u8).collect();
    for (name, edited, encode) in [("wide.txt", table, utf16), ("latin.po", po, latin)] {
        doctora.write(name, encode(&edited.before));
        doctora.ok(
            &format!("repair --rules-only --lang de {name} --out new-{name}"),
            "",
        );
        assert_eq!(
            fs::read(doctora.path(&format!("new-{name}"))).unwrap(),
            encode(&edited.after)
        );
    }
}

fn subtitles_and_parallel_files_give_context() {
    let doctora = Doctora::new();
    doctora.write("en.srt", "1\n00:00:01,000 --> 00:00:02,000\nWhere is\n\n2\n00:00:02,000 --> 00:00:03,000\nthe doctor?\n\n3\n00:00:04,000 --> 00:00:05,000\nShe is late.\n");
    check_repair(
        &doctora,
        "de.srt --source en.srt",
        "1\r\n00:00:01,100 --> 00:00:03,000\r\n<i>Wo ist «der»die»\r\n«Arzt»Ärztin»?</i>\r\n\r\n2\r\n00:00:04,000 --> 00:00:05,000\r\nSie ist spät dran.\r\n",
    );
    doctora.write("en.txt", "Where is the doctor?\nShe is late.\n");
    let german = "Wo ist «der Arzt»die Ärztin»?\nSie ist spät dran.\n\n";
    check_repair(&doctora, "de.txt --source en.txt", german);
    doctora.write("de.txt", Edited::new(german).before);
    assert_eq!(
        flagged(&doctora, "--lang de de.txt --source en.txt --context no"),
        [0; 0]
    );
}

fn a_workbook_changes_only_in_its_repaired_cells() {
    let doctora = Doctora::new();
    let workbook = "--lang de $FIXTURES/documents/strings.xlsx";
    assert_eq!(flagged(&doctora, workbook), [1, 3, 4]);
    let output = doctora.run(
        &format!("repair --rules-only {workbook} --out new.xlsx"),
        "",
    );
    assert!(
        output
            .stderr
            .contains("(cell C5 of Strings): left as it is"),
        "{}",
        output.stderr
    );
    assert_eq!(flagged(&doctora, "--lang de new.xlsx"), [4]);
    assert_eq!(report(&doctora, "--lang de new.xlsx")["segments"], 4);

    let sheet = member(
        &fs::read(doctora.path("new.xlsx")).unwrap(),
        "xl/worksheets/sheet1.xml",
    );
    for kept in [
        "<t>Sie ist Ärztin.</t>",
        r#"<c r="C3" t="s">"#,
        "<b/>",
        "<t>Pilotin</t>",
        "<f>C3</f>",
    ] {
        assert!(sheet.contains(kept), "{kept} is not in {sheet}");
    }
}

fn member(zip: &[u8], name: &str) -> String {
    let zip = rawzip::ZipArchive::from_slice(zip).unwrap();
    let mut headers = zip.entries().map(Result::unwrap);
    let header = headers
        .find(|header| header.file_path().as_ref() == name.as_bytes())
        .unwrap();
    let packed = zip.get_entry(header.wayfinder()).unwrap();
    std::io::read_to_string(flate2::read::DeflateDecoder::new(packed.data())).unwrap()
}

fn a_file_that_cannot_be_checked_is_refused_with_the_cause() {
    let doctora = Doctora::new();
    doctora.write("en.txt", "One.\nTwo.\n");
    let xliff = Edited::new(XLIFF_1).before;
    let long = format!("{}\tja", "yes ".repeat(6000));
    for (arguments, contents, cause) in [
        (
            "de.txt --source en.txt",
            "Eins.\nZwei.\nDrei.\n",
            "it has 3 lines, but the English has 2",
        ),
        ("de.txt", "Eins.\n", "name it with --source"),
        (
            "de.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nJa\n",
            "name the English ones with --source",
        ),
        (
            "cut.xlf",
            &xliff[..xliff.find("<alt-trans>").unwrap()],
            "cut short",
        ),
        (
            "french.xlf",
            &xliff.replace("de-AT", "fr"),
            "its target-language is fr, not de",
        ),
        (
            "empty.po",
            "msgid \"Yes\"\nmsgstr \"\"\n",
            "it has no translations",
        ),
        ("bare.csv", "en,de\n,Ja.\n", "it has no English"),
        (
            "typo.po",
            "msgid \"Yes\"\nmsgstring \"Ja\"\n",
            "line 2: \"msgstring\" is not a keyword",
        ),
        ("long.tsv", &long, "longer than 20000 bytes"),
    ] {
        doctora.write(arguments.split(' ').next().unwrap(), contents);
        doctora.fails(&format!("check --lang de {arguments}"), cause);
        doctora.fails(&format!("repair --lang de {arguments} --out new"), cause);
        assert!(!doctora.path("new").exists());
    }
    doctora.write("own.tsv", "She is a doctor.\tSie ist Arzt.\n");
    doctora.fails(
        "repair --rules-only --lang de own.tsv --out own.tsv --overwrite",
        "input",
    );
}

fn translate_fills_in_xliff_and_po() {
    let doctora = Doctora::new();
    let xliff = r#"<xliff version="1.2"><file source-language="en"«» target-language="de"»><body>
<trans-unit id="1"><source>She is a <g id="1">doctor</g>.</source>«»<target state="needs-review-translation">Sie ist <g id="1">Ärztin</g>.</target>»</trans-unit>
<trans-unit id="2"><source>Thank you.</source><target>Merci vielmal.</target></trans-unit>
</body></file></xliff>"#;
    let po = r#"msgid ""
msgstr "Content-Type: text/plain; charset=«CHARSET»UTF-8»\n"

#,«» fuzzy,» c-format
msgid "%s is here.\n"
msgstr "«»%s ist hier.\n»"
"#;
    for (name, marked) in [("strings.xlf", xliff), ("strings.pot", po)] {
        let Edited { before, after } = Edited::new(marked);
        doctora.write(name, before);
        assert_eq!(
            doctora.ok(&format!("translate --model en-de-debiased {name}"), ""),
            after
        );
    }
}
