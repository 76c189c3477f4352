//! Downloads, from servers on loopback.

use std::fs;

use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::support::{
    Doctora, data,
    server::{Reply, mock},
    tiny_model,
};

tests! {
    a_hub_model_lands_in_the_usual_cache_and_then_works_offline,
    a_cut_or_altered_download_is_not_kept,
    a_pinned_model_is_checked_against_the_catalogue,
    a_data_set_is_downloaded_once_and_verified needs Data,
}

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// Serves the tiny model under any id as the hub does: the weights through a redirect that carries
/// their SHA-256, and small files under git's id. `spoil` alters the reply that has the weights.
fn hub(spoil: fn(&mut Reply)) -> String {
    let read = |file: &str| fs::read(format!("{}/{file}", tiny_model()));
    let store = mock(move |_| {
        let mut reply = Reply::new(200, read("model.safetensors").unwrap());
        spoil(&mut reply);
        reply
    });
    mock(move |path| {
        let Ok(bytes) = read(path.rsplit('/').next().unwrap()) else { return Reply::new(404, "") };
        let mut headers = vec![("x-repo-commit", COMMIT.to_owned())];
        if path.ends_with(".safetensors") {
            headers
                .extend([("x-linked-etag", format!("\"{:x}\"", Sha256::digest(bytes))), ("location", store.clone())]);
            return Reply { headers, ..Reply::new(302, "") };
        }
        let id = Sha1::new().chain_update(format!("blob {}\0", bytes.len())).chain_update(&bytes).finalize();
        headers.push(("etag", format!("\"{id:x}\"")));
        Reply { headers, ..Reply::new(200, bytes) }
    })
}

fn using(endpoint: String) -> Doctora {
    Doctora::new()
        .with("HF_ENDPOINT", endpoint)
        .with("HF_HUB_CACHE", "hub")
        .with("DOCTORA_CACHE", "cache")
        .with("HF_TOKEN", "")
}

fn a_hub_model_lands_in_the_usual_cache_and_then_works_offline() {
    let doctora = using(hub(|_| ()));
    assert_eq!(doctora.ok("translate --model owner/tiny", "he is here"), "er ist hier\n");
    assert_eq!(doctora.read("hub/models--owner--tiny/refs/main"), COMMIT);
    assert!(doctora.path(&format!("hub/models--owner--tiny/snapshots/{COMMIT}/model.safetensors")).is_file());
    doctora.ok("debias --model owner/tiny --method hard --out patched", "");
    assert!(doctora.read("patched/doctora.json").contains(COMMIT));

    let offline = doctora.with("HF_HUB_OFFLINE", "1");
    assert_eq!(offline.ok("translate --model patched", "he is here"), "er ist hier\n");
    offline.fails("translate --model owner/other", "HF_HUB_OFFLINE");
}

fn a_cut_or_altered_download_is_not_kept() {
    for (endpoint, cause) in
        [(hub(|reply| reply.cut = true), "cut short"), (hub(|reply| reply.body[5000] ^= 1), "other contents")]
    {
        let doctora = using(endpoint);
        doctora.fails("translate --model owner/tiny", cause);
        assert_eq!(
            fs::read_dir(doctora.path("hub/models--owner--tiny/blobs")).unwrap().count(),
            2,
            "only the small files"
        );
        assert_eq!(
            doctora.with("HF_ENDPOINT", hub(|_| ())).ok("translate --model owner/tiny", "he is here"),
            "er ist hier\n"
        );
    }
    using(mock(|_| Reply::new(200, "<html>Log in</html>")))
        .fails("translate --model owner/tiny", "does not answer like a model hub");
}

fn a_pinned_model_is_checked_against_the_catalogue() {
    using(hub(|_| ())).fails("translate --model en-de", "other contents");
}

fn a_data_set_is_downloaded_once_and_verified() {
    let score = "score winomt --lang es $DATA/winomt/translations/google/en-es.txt";
    let doctora = Doctora::new().with("DOCTORA_DATA", "").with("DOCTORA_CACHE", "cache");
    let doctora = doctora.with("DOCTORA_DATA_MIRROR", mock(|_| Reply::new(200, "<html>Log in</html>")));
    doctora.fails(score, "nothing was kept");
    let doctora =
        doctora.with("DOCTORA_DATA_MIRROR", mock(|path| Reply::new(200, fs::read(data(&path[1..])).unwrap())));
    let table = doctora.ok(score, "");
    let doctora = doctora.with("DOCTORA_DATA_MIRROR", mock(|_| Reply::new(404, "")));
    assert_eq!(doctora.ok(score, ""), table);
    doctora.write("cache/data/winomt/en.txt", "edited");
    doctora.fails(score, "is not the published file");
}
