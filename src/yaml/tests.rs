use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;

fn read(text: &str) -> Vec<serde_json::Value> {
    documents("f", text).unwrap().iter().map(Node::to_json).collect()
}

fn refusal(text: &str) -> String {
    documents("f", text).unwrap_err().to_string()
}

#[test]
fn strings_that_yaml_1_1_would_retype_are_quoted() {
    for text in ["yes", "No", "on", "OFF", "y", "n", "1_000", "12:30:45", "0644", "1.30", "1e3", "~", "", "2001-12-14"]
    {
        assert_eq!(to_string(&json!({ text: text })), format!("\"{text}\": \"{text}\"\n"));
    }
    for text in ["--v=2", "1.34.3", "10.0.0.1:6443", "100m", "https://a/b", "10.0.0.0/8"] {
        assert_eq!(to_string(&[text]), format!("- {text}\n"));
    }
}

#[test]
fn scalars_keep_their_text_and_resolve_as_in_kubernetes() {
    let text = "version: 1.30\nmode: 0644\nready: yes\nname: \"yes\"\n";
    let document = &documents("f", text).unwrap()[0];
    assert_eq!(document.text_at("version"), Some("1.30"));
    assert_eq!(document.to_json(), json!({"version": 1.3, "mode": 420, "ready": true, "name": "yes"}));
    assert_eq!(stream([document]), text);
}

#[test]
fn keys_and_items_know_their_lines() {
    let document = &documents("f", "---\n---\n# note\na:\n  b:\n  - x\n  - y\n").unwrap()[0];
    assert_eq!(document.origin_of("a.b").line, 5);
    assert_eq!(document.items_at("a.b")[1].origin.line, 7);
    assert_eq!(document.origin_of("a.absent").line, 4);
}

#[test]
fn own_keys_win_over_merged_ones_and_earlier_sources_over_later() {
    let documents = read("a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: {<<: [*a, *b], p: 3}\n");
    assert_eq!(documents[0]["c"], json!({"p": 3, "q": 1, "r": 2}));
}

#[test]
fn every_encoding_gives_the_same_text() {
    let text = "a: é\n";
    let units = |mark: &str| format!("{mark}{text}").encode_utf16().collect::<Vec<_>>();
    for mark in ["", "\u{feff}"] {
        let little: Vec<u8> = units(mark).into_iter().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units(mark).into_iter().flat_map(u16::to_be_bytes).collect();
        for bytes in [little, big, format!("{mark}{text}").into_bytes()] {
            assert_eq!(decode("f", &bytes).unwrap(), text);
        }
    }
    assert!(decode("f", b"a: 1\nb: \xe9\n").unwrap_err().to_string().contains("f:2: this is not valid UTF-8"));
    assert_eq!(read("a: |\r\n  x\r\n  y\r\n"), [json!({"a": "x\ny\n"})]);
}

#[test]
fn json_may_escape_a_character_in_two_halves() {
    let text = r#"{"a": "\ud83d\ude00\u00e9\n\uD83D\uDE00", "b": "\\ud83d\\ude00"}"#;
    assert_eq!(read(text), [json!({"a": "\u{1f600}é\n\u{1f600}", "b": r"\ud83d\ude00"})]);
    assert_eq!(read(r"a: '\ud83d\ude00'"), [json!({"a": r"\ud83d\ude00"})]);
}

#[test]
fn a_message_cannot_steer_the_terminal() {
    assert!(refusal("\"\\e[2J\": 1\n\"\\e[2J\": 2\n").contains(r"duplicate key `\u{1b}[2J`"));
}

#[test]
fn bad_documents_are_refused_with_their_line() {
    assert!(refusal("a: 1\nb: 2\na: 3\n").contains("f:3: duplicate key `a`: it is also on line 1"));
    assert!(refusal("a: 1\nb: {{ nodeIPAddress }}\n").contains("f:2: a key must be a name"));
    assert!(refusal("a:\n\tb: 1\n").contains("indent with spaces"));
    assert!(refusal("a: 1\nb:\u{a0}2\nc: 3\n").contains("non-breaking spaces"));
    assert!(refusal("a: &a [*a]\n").contains("inside its own anchor"));
    assert!(refusal("a: !Ref b\n").contains("`!Ref`"));
}

#[test]
fn nesting_and_expansion_are_bounded() {
    assert!(refusal(&"- ".repeat(100_000)).contains("limit of 100 levels"));
    let levels = (1..30).map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{},", level - 1).repeat(9)));
    assert!(refusal(&format!("l0: &l0 x\n{}", levels.collect::<String>())).contains("aliases expand past"));
}

fn any_tree() -> impl Strategy<Value = serde_json::Value> {
    let text = || prop_oneof!["[ -~\n\t]{0,12}", "[-0-9:._eEx+ \n#]{0,6}", ".{0,6}", "k{1100}"];
    let leaf = prop_oneof![text().prop_map(|text| json!(text)), any::<Option<i64>>().prop_map(|number| json!(number))];
    leaf.prop_recursive(3, 12, 4, move |tree| {
        prop_oneof![
            prop::collection::vec(tree.clone(), 0..4).prop_map(|items| json!(items)),
            prop::collection::btree_map(text(), tree, 0..4).prop_map(|entries| json!(entries)),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Config::default() })]

    #[test]
    fn what_is_written_reads_back_here_and_in_libyaml(tree in any_tree()) {
        let tree = json!({ "root": tree });
        let text = to_string(&tree);
        prop_assert_eq!(&read(&text)[0], &tree);
        prop_assert_eq!(serde_yaml::from_str::<serde_json::Value>(&text).unwrap(), tree);
    }
}
