//! Each test has a tiny template of one build. `«` and `»` stand around the stretches.

use super::assistant_spans;
use crate::meter;
use crate::python::passes;
use crate::testing::with_renderer;

const PROMPT: &str = "{{ '<assistant>' if add_generation_prompt }}";
const CALL: &str = r#""tool_calls": [{"name": "f"}]"#;

/// A chat's JSON from messages such as `u:Hi`, whose roles go by their first letters. `c:` is the
/// assistant's with a call, and `n:` the assistant's with a name.
fn chat(messages: &str, more: &str) -> String {
    let one = |message: &str| {
        let (role, fields) = match &message[..2] {
            "s:" => ("system", String::new()),
            "u:" => ("user", String::new()),
            "t:" => ("tool", String::new()),
            "c:" => ("assistant", format!(", {CALL}")),
            "n:" => ("assistant", r#", "name": "Bo""#.into()),
            _ => ("assistant", String::new()),
        };
        format!(r#"{{"role": "{role}", "content": "{}"{fields}}}"#, &message[2..])
    };
    format!(
        r#"{{"messages": [{}]{more}}}"#,
        Vec::from_iter(messages.split(' ').map(one)).join(", ")
    )
}

fn marked_with(source: &str, messages: &str, more: &str) -> String {
    let marked = with_renderer(source, &chat(messages, more), |renderer| {
        let output = passes::record(|| renderer.render())?;
        let mut text = output.text.to_string();
        for span in assistant_spans(renderer, &output, &mut None)?.into_iter().rev() {
            text.insert(span.end, '»');
            text.insert(span.start, '«');
        }
        Ok(text)
    });
    marked.unwrap()
}

fn marked(source: &str, messages: &str) -> String {
    marked_with(source, messages, "")
}

/// A template that prints `each` for each message `m`.
fn looped(each: &str) -> String {
    format!("{{% for m in messages %}}{each}{{% endfor %}}{PROMPT}")
}

const SAID: &str =
    "{{ m.content }}{% for c in m.tool_calls %}<call>{{ c.name }}</call>{% endfor %}";

#[test]
fn a_stretch_runs_from_the_generation_prompt_to_its_closing_marker() {
    let source = looped(&format!("<{{{{ m.role }}}}>{SAID}<end> "));
    assert_eq!(marked(&source, "u:Q a:A"), "<user>Q<end> <assistant>«A<end>» ");
    assert_eq!(
        marked(&source, "a: u: c: t:"),
        "<assistant>«<end>» <user><end> <assistant>«<call>f</call><end>» <tool><end> "
    );
}

#[test]
fn what_the_template_prints_after_the_prompt_is_the_assistants() {
    let source = looped("<{{ m.role }}>{{ '<think>' if m.role != 'user' }}{{ m.content }}<end>");
    assert_eq!(marked(&source, "u:Q a:A"), "<user>Q<end><assistant>«<think>A<end>»");
}

#[test]
fn without_a_closing_the_model_stops_at_the_next_speakers_marker() {
    let source = looped(&format!("<{{{{ m.role }}}}>{SAID}"));
    assert_eq!(
        marked(&source, "u:Q c: t:R a:A a:B s:S a: u:Q"),
        "<user>Q<assistant>«<call>f</call><tool>»R<assistant>«A»<assistant>«B»<system>S\
         <assistant>«<user>»Q"
    );
    // Only the template's markers count.
    assert_eq!(marked("{% for m in messages %}{{ m.content }}{% endfor %}", "a:A u:<b>"), "«A»<b>");
}

#[test]
fn a_turn_may_be_closed_in_the_next_pass_or_after_the_loop() {
    let source = "{% for m in messages %}{{ '</s>' if not loop.first }}<{{ m.role }}>\
        {{ m.content }}{% endfor %}</s>";
    assert_eq!(marked(source, "a:A u:Q a:B"), "<assistant>«A</s>»<user>Q</s><assistant>«B</s>»");
}

#[test]
fn a_template_that_leaves_the_last_answer_open_still_has_a_closing() {
    let source = looped(&format!("<{{{{ m.role }}}}>{SAID}{{{{ '<end>' if not loop.last }}}}"));
    assert_eq!(
        marked(&source, "u:Q c: t:R"),
        "<user>Q<end><assistant>«<call>f</call><end>»<tool>R"
    );
}

#[test]
fn a_result_inside_the_turn_parts_two_stretches() {
    let source = looped(
        "{% if m.role != 'tool' %}<{{ m.role }}>{% for c in m.tool_calls %}{{ c.name }}()\
         {% for t in messages if t.role == 'tool' %}<r>{{ c.name }}={{ t.content }}</r>{% endfor %}\
         {% endfor %}{{ m.content }}<end>{% endif %}",
    );
    assert_eq!(marked(&source, "u:Q c:A t:R"), "<user>Q<end><assistant>«f()<r>»f=R</r>«A<end>»");
    assert_eq!(marked(&source, "u:Q c: t:"), "<user>Q<end><assistant>«f()<r>»f=</r>«<end>»");
}

#[test]
fn a_result_that_no_loop_marks_off_is_left_out_with_its_markup() {
    let source = looped(
        "{% if m.role != 'tool' %}<{{ m.role }}>{% if m.tool_calls %}{{ m.tool_calls[0].name }}\
         <end><r>{{ messages[2].content }}</r>{% endif %}{{ m.content }}<end>{% endif %}",
    );
    assert_eq!(marked(&source, "u:Q c:A t:R"), "<user>Q<end><assistant>«f<end>»<r>R</r>«A<end>»");
}

#[test]
fn a_result_that_repeats_its_call_is_not_the_assistants() {
    let source = looped(&format!(
        "<{{{{ m.role }}}}>{{{{ loop.previtem.tool_calls[0].name if m.role == 'tool' }}}}{SAID}<end>"
    ));
    assert_eq!(marked(&source, "c: t:R"), "<assistant>«<call>f</call><end>»<tool>fR<end>");
}

#[test]
fn a_header_may_be_printed_in_the_pass_before() {
    let source = "<s>Q: {% for m in messages %}\
        {{ m.content ~ ('<end>A: ' if m.role == 'user' else '</s><s>Q: ') }}{% endfor %}";
    assert_eq!(
        marked(source, "u:q a:a u:q a:"),
        "<s>Q: q<end>A: «a</s>»<s>Q: q<end>A: «</s>»<s>Q: "
    );
    let source = "{% for m in messages %}{{ m.content ~ (' Bot: </s>' if m.role == 'user' else '</s>') }}\
        {% endfor %}";
    assert_eq!(marked(source, "u:q a:"), "q Bot: </s>«</s>»");
}

#[test]
fn a_prompt_in_the_last_pass_is_not_the_last_answers() {
    let each = |test| {
        format!(
            "{{% for m in messages %}}<s>{{{{ m.role }}}}:{SAID}<end>\
             {{{{ '<s>assistant:' if loop.last and {test} }}}}{{% endfor %}}"
        )
    };
    for (test, more) in
        [("true", ""), ("add_generation_prompt", r#", "add_generation_prompt": true"#)]
    {
        let found = |messages| marked_with(&each(test), messages, more);
        assert_eq!(found("u:Q a:A"), "<s>user:Q<end><s>assistant:«A<end>»<s>assistant:");
        assert_eq!(
            found("u:Q c:"),
            "<s>user:Q<end><s>assistant:«<call>f</call><end>»<s>assistant:"
        );
    }
}

#[test]
fn without_a_prompt_the_header_is_that_of_a_plain_answer() {
    let source = format!(
        "{{% for m in messages %}}## {{{{ 'Ask' if m.role == 'user' else 'Reply' }}}}: {SAID}</s>\
         {{% endfor %}}"
    );
    assert_eq!(
        marked(&source, "u:Q c: a:"),
        "## Ask: Q</s>## Reply: «<call>f</call></s>»## Reply: «</s>»"
    );
}

#[test]
fn a_name_and_a_default_system_message_belong_to_the_header() {
    let source = "{% for m in messages %}{{ '<s>system<mid>Be kind<end>' if loop.first }}\
        <s>{{ m.name or m.role }}<mid>{{ m.content }}<end>{% endfor %}\
        {{ '<s>assistant<mid>' if add_generation_prompt }}";
    assert_eq!(
        marked(source, "a:A n:B n:"),
        "<s>system<mid>Be kind<end><s>assistant<mid>«A<end>»<s>Bo<mid>«B<end>»<s>Bo<mid>«<end>»"
    );
}

#[test]
fn one_pass_may_print_a_question_and_its_answer() {
    let source = "{% for pair in messages | batch(2) %}[INST]{{ pair[0].content }}[/INST]\
        {% if pair[1] %} {{ pair[1].content }}</s>{% endif %}{% endfor %}";
    let by_index = source.replace(
        "pair in messages | batch(2) %}",
        "at in range(0, messages | length, 2) %}{% set pair = messages[at:] %}",
    );
    for source in [source, &by_index] {
        assert_eq!(
            marked(source, "u:Q a:A u:Q a: u:Q a:B"),
            "[INST]Q[/INST]« A</s>»[INST]Q[/INST]« </s>»[INST]Q[/INST]« B</s>»"
        );
    }
}

#[test]
fn without_a_prompt_a_pass_for_both_speakers_has_a_header_too() {
    let source = "{% for pair in messages | batch(2) %}Me: {{ pair[0].content }}\
        {% if pair[1] %} Bot: {{ pair[1].content }}</s>{% endif %}{% endfor %}";
    assert_eq!(marked(source, "u:Q a:A u:Q a:"), "Me: Q Bot:« A</s>»Me: Q Bot:« </s>»");
}

#[test]
fn markup_before_an_answer_in_the_users_place_is_not_the_assistants() {
    let source = "<s>system:{{ messages[0].content }}<end><s>user:Tools. {{ messages[1].content }}<end>\
        {% for m in messages[2:] %}<s>{{ m.role }}:{{ m.content }}<end>{% endfor %}\
        {{ '<s>assistant:' if add_generation_prompt }}";
    assert_eq!(marked(source, "s: a:A"), "<s>system:<end><s>user:Tools. «A<end>»");
    assert_eq!(marked(source, "s:S a: u:Q"), "<s>system:S<end><s>user:Tools. <end><s>user:Q<end>");
}

#[test]
fn an_instruction_in_the_answers_pass_is_not_the_assistants() {
    let source =
        looped("<{{ m.role }}>{{ m.content }}<end>{{ '<system>Go on<end>' if loop.last }}");
    assert_eq!(marked(&source, "u:Q a:A"), "<user>Q<end><assistant>«A<end>»<system>Go on<end>");
    let source = looped("{{ '<system>Be kind ' if loop.first }}{{ m.content }}<end>");
    assert_eq!(marked(&source, "a:A"), "<system>Be kind «A<end>»");
}

#[test]
fn the_last_answer_may_be_printed_after_the_loop() {
    let source = "{% set last = messages[-1] if messages[-1].role == 'assistant' %}\
        {% for m in (messages[:-1] if last else messages) %}<{{ m.role }}>{{ m.content }}<end>{% endfor %}\
        {% if last %}<assistant><think>{{ last.content }}<end> {% endif %}"
        .to_string()
        + PROMPT;
    assert_eq!(marked(&source, "u:Q a:A"), "<user>Q<end><assistant>«<think>A<end>» ");
    assert_eq!(marked(&source, "u:Q a:"), "<user>Q<end><assistant>«<think><end>» ");
}

#[test]
fn a_pass_is_known_however_the_loop_gets_its_message() {
    let each = "<{{ m.role }}>{{ m.content }}<end>";
    let rebuilt = |role| {
        format!(
            "{{% set ns = namespace(all=[]) %}}{{% for m in messages %}}\
             {{% set ns.all = ns.all + [{{'role': {role}, 'content': m.content}}] %}}{{% endfor %}}\
             {{% for m in ns.all %}}{each}{{% endfor %}}"
        )
    };
    for source in [
        format!("{{% for at in range(messages | length) %}}{{% set m = messages[at] %}}{each}{{% endfor %}}"),
        format!("{{% for all in [messages] %}}{{% for m in all %}}{each}{{% endfor %}}{{% endfor %}}"),
        format!("{{% filter trim %}}{{% for m in messages %}}{each}{{% endfor %}}{{% endfilter %}}"),
        "{% set ns = namespace(out='') %}{% for m in messages %}\
         {% set ns.out = ns.out ~ '<' ~ m.role ~ '>' ~ m.content ~ '<end>' %}{% endfor %}{{ ns.out }}"
            .into(),
        rebuilt("m.role"),
        rebuilt("'user' if m.role == 'user' else 'assistant'"),
    ] {
        assert_eq!(
            marked(&(source.clone() + PROMPT), "u: a: u:Q a:A"),
            "<user><end><assistant>«<end>»<user>Q<end><assistant>«A<end>»",
            "{source}"
        );
    }
}

#[test]
fn a_pass_that_first_looks_at_the_message_before_goes_by_its_text() {
    let source = "{% for at in range(messages | length) %}{% set before = messages[at - 1].role %}\
        <{{ messages[at].role }}>{{ messages[at].content }}<end>{% endfor %}"
        .to_string()
        + PROMPT;
    assert_eq!(marked(&source, "u:Q a:A u:R"), "<user>Q<end><assistant>«A<end>»<user>R<end>");
}

#[test]
fn a_message_that_is_not_printed_has_no_stretch() {
    assert_eq!(marked("{{ messages[0].content }}<end>", "u:Q a:A"), "Q<end>");
    let source = looped("{% if m.content %}<{{ m.role }}>{{ m.content }}<end>{% endif %}");
    assert_eq!(marked(&source, "u:Q a: u:R a:"), "<user>Q<end><user>R<end>");
}

#[test]
fn generation_blocks_are_taken_as_they_are() {
    let source = looped("{{ m.content }}{% generation %}.{% endgeneration %}");
    assert_eq!(marked(&source, "u:Q a:A"), "Q«.»A«.»");
}

#[test]
fn only_the_trained_messages_are_marked() {
    let found = |each, trained| {
        marked_with(&looped(each), "u:Q a:A u:Q a: u:Q a:C", &format!(r#", "trained": {trained}"#))
    };
    let plain = "<{{ m.role }}>{{ m.content }}";
    // As in GLM's template for training, a block in the user's pass holds the marker to stop at.
    let blocks = "{% if m.role == 'user' %}{% if loop.first %}<user>{% else %}{% generation %}<user>\
        {% endgeneration %}{% endif %}{{ m.content }}{% else %}<assistant>{% generation %}\
        {{ m.content }}{% endgeneration %}{% endif %}";
    for each in [plain, blocks] {
        assert_eq!(
            found(each, "[1, 5]"),
            "<user>Q<assistant>«A<user>»Q<assistant><user>Q<assistant>«C»"
        );
        assert_eq!(
            found(each, "[3, 0]"),
            "<user>Q<assistant>A<user>Q<assistant>«<user>»Q<assistant>C"
        );
        assert!(!found(each, "[]").contains('«'));
    }
}

#[test]
fn answers_that_the_template_joins_are_trained_apart() {
    let source = "{% for m in messages[:1] %}<assistant>{{ m.content }} {{ messages[1].content }}<end>\
        {% endfor %}";
    assert_eq!(marked_with(source, "a:A a:B", r#", "trained": [1]"#), "<assistant>A «B<end>»");
}

#[test]
fn ten_times_the_chat_takes_ten_times_the_steps() {
    let source = looped(&format!("<{{{{ m.role }}}}>{SAID}<end>"));
    let steps = |rounds| {
        let request = chat(&vec!["u: c: t: a:"; rounds].join(" "), "");
        let spent = with_renderer(&source, &request, |renderer| {
            let (output, before) = (passes::record(|| renderer.render())?, meter::left());
            assert_eq!(assistant_spans(renderer, &output, &mut None)?.len(), 2 * rounds);
            Ok(before - meter::left())
        });
        spent.unwrap()
    };
    assert!(steps(200) <= 10 * steps(20));
}
