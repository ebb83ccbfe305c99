rules:
  its_work: "['s] (changes | work | branch)"
  whose_work: >
    {agent_name} [<its_work>] | {certain_agent} ['s] (changes | work) | the (changes | work) (from | of) {agent_name}
  worded: (with [the | a] [commit] message | with the title | saying | titled) [that says] {text}
  terms: "[{squashing}] [{unchecked}]"
  a_turn: "[last | latest | previous] (turn | change | changes | edit | edits)"
  its_turn: >
    {certain_agent} ['s] <a_turn> | what {certain_agent} [just | last] (did | changed)
    | (the | that) <a_turn> (from | of | by) {agent_name}
  take_out: undo | revert | roll back
  the_check: "[the] [project] ['s] (check | checks)"
  a_pull_request: (open | create | make) a (pull request | pr)

lists:
  squashing:
    "yes": (as | in) (one | a single) commit | squashed | (and | with [a]) squash [it]
  squash_first:
    "yes": squash [and] merge | squash
  unchecked:
    "yes": anyway | without [running] [the] (check | checks) | ([and] skip | skipping) [the] (check | checks)
  turn_in_focus:
    "yes": (the | that | your | its) [last | latest | previous] turn
  its_own:
    "yes": its (changes | work)

intents:
  merge:
    tier: 4
    flags: [control]
    sentences: |
      merge <whose_work> <terms> [<worded>]
      {squash_first} <whose_work> [{unchecked}] [<worded>]
      merge [it | that] {unchecked}
      merge [it | that] {squashing}
      {squash_first} [it | that] [{unchecked}]
      merge <whose_work> (if | once | when) <the_check> (pass | passes)
  commit:
    tier: 4
    flags: [control]
    sentences: |
      commit <whose_work> [<worded>]
      commit {its_own} [<worded>]
      commit [it | that | this] <worded>
      commit (it | that | this) as {text}
  pull_request:
    tier: 4
    flags: [control]
    sentences: |
      <a_pull_request> (for | from | with) {agent_name} [<its_work>] [<worded>]
      push {agent_name} <its_work> and open a (pull request | pr)
  pull_request_status:
    tier: 4
    flags: [read_only]
    sentences: |
      (how is | what is the (state | status) of) (the | its) (pull request | pr) [doing | going]
      (how is | (what is | show [me]) the (state | status) of) {agent_name} ['s] (pull request | pr) [doing | going]
      (how are the | did the | have the) checks (pass | passed | doing | going) on {agent_name} ['s] (pull request | pr)
      is {agent_name} ['s] (pull request | pr) (green | merged | passing)
  # Before `undo`, which would take "the undo" for a file.
  redo:
    tier: 4
    flags: [control]
    sentences: |
      redo ({agent_name} ['s] <a_turn> | {turn_in_focus})
      undo (the | that | my) [last] undo [(for | of | on) {agent_name}]
      bring back {agent_name} ['s] <a_turn>
  undo:
    tier: 4
    flags: [control]
    sentences: |
      <take_out> (<its_turn> | {turn_in_focus})
      <take_out> {agent_name} ['s] <a_turn> (to | in) {file}
      <take_out> {file} [(for | from) {agent_name}]
      <take_out> (the | its) <a_turn> (to | in) {file}
  check_result:
    tier: 4
    flags: [control]
    sentences: |
      [why] (did | has) (the | its) check (pass | passed | fail | failed) [(for | on) <whose_work>]
      [why] (did | has) {agent_name} ['s] check (pass | passed | fail | failed)
      is (the | its | {agent_name} ['s]) check (green | passing | failing)
      what changed in (the | its) last turn
      is {agent_name} [<its_work>] merged [yet]
  check:
    tier: 4
    flags: [control]
    sentences: |
      (run | rerun) <the_check> [again] [(on | for) <whose_work>] [again]
      (run | rerun) {agent_name} ['s] (check | checks) [again]
