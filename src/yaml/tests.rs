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
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let marked = format!("\u{feff}{text}");
    assert_eq!(decode("f", marked.as_bytes()).unwrap(), text);
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(decode("f", &utf16(&marked, order)).unwrap(), text);
        let unmarked = decode("f", &utf16(text, order)).unwrap_err().to_string();
        assert!(unmarked.contains("f:1: this is not valid UTF-8") && unmarked.contains("save the file as UTF-8"));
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
fn json_objects_in_a_row_keep_their_lines() {
    let objects = documents("f", "\n{\"a\": 1}{\"b\":\n2}\n\n\t{\n\t\"c\": 1.30\n}\n").unwrap();
    let lines: Vec<_> = objects.iter().map(|object| object.entries()[0].node.origin.line).collect();
    assert_eq!(lines, [2, 2, 6]);
    assert_eq!(objects[2].text_at("c"), Some("1.30"));
    assert!(refusal("{}\n{\"a\": 1,\n\"a\": 2}").contains("f:3: duplicate key `a`: it is also on line 2"));
}

#[test]
fn a_list_in_brackets_may_go_on_without_indentation() {
    assert_eq!(read("a: [b,\nc\nd\n]\n"), [json!({"a": ["b", "c d"]})]);
}

#[test]
fn an_alias_may_name_an_anchor_of_an_earlier_document() {
    let documents = read("a: &x 1\nb: &x [2]\n---\nc: &y 3\nd: *x\ne: &x 4\nf: *x\n");
    assert_eq!(documents[1], json!({"c": 3, "d": [2], "e": 4, "f": 4}));
}

#[test]
fn a_rendered_file_reads_back_without_its_empty_documents() {
    assert_eq!(read_rendered("f", "a: 1\n---\n---\nb: \"yes\"\n").unwrap(), [json!({"a": 1}), json!({"b": "yes"})]);
    assert!(read_rendered("f", "").unwrap().is_empty());
    assert!(read_rendered("f", "a: 1\nb: c: d\n").unwrap_err().to_string().contains("f:2: this is not valid YAML"));
}

#[test]
fn both_readers_stop_at_the_same_depth() {
    for (levels, is_read) in [(100, true), (101, false)] {
        let text = format!("{}x", "- ".repeat(levels));
        assert_eq!([documents("f", &text).is_ok(), read_rendered("f", &text).is_ok()], [is_read; 2], "{levels}");
    }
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
    assert!(refusal("a: 1\nb: *c\n").contains("f:2: unknown anchor `c`"));
    let control = refusal("a: 1\nb: |\n  x\n  \u{1b}[0m\n");
    assert!(control.contains("f:4: ") && control.contains("remove the control character"), "{control}");
    assert!(refusal("a: 1\nb: c\u{feff}d\n").contains("f:2: this line holds an invisible byte order mark"));
    assert!(refusal("a: !Ref b\n").contains("`!Ref`"));
}

#[test]
fn nesting_and_expansion_are_bounded() {
    assert!(refusal(&"- ".repeat(100_000)).contains("limit of 100 levels"));
    assert!(refusal(&"[".repeat(100_000)).contains("limit of 100 levels"));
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
        prop_assert_eq!(read_rendered("f", &text).unwrap(), [tree]);
    }
}
