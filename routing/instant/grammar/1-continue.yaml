# These come before the answers to a request, which share some of their words.
rules:
  going_on: >
    (continue | resume | carry on) [work | working] | unpause | proceed | go on | keep going | keep working | [get | go] back to work
    | pick (it | that) [back] up [again] | [continue | resume | carry on | pick up] [from] where (you | it | they | we) (left off | stopped)
  resuming: continue | resume | unpause
  its_queue: "['s] (queue | work)"
  the_limit: "[the | its | my | your | their] [usage | rate] (limit | limits | quota)"
  allowed: "[you (can | may)]"

lists:
  all_queues:
    all: "[all] [the] queues | them"
  all_of_you:
    all: you (can | may) all | you all [can | may] | all of you [can | may]
  at_reset:
    "yes": >
      (when | once | after | as soon as) (<the_limit> (resets | reset | lifts | ends | (is | has) (reset | lifted | over | back)) | it resets)
      | (at | after) the reset

intents:
  read_on:
    tier: 2
    flags: [control, read_only]
    sentences: |
      [yes | yeah] (read on | keep (going | reading) | (continue | carry on | go on) [reading] | [tell me | read] more) [then]
      [yes | yeah] [read [me | out] | <tell_me> | what is | let me hear] the rest [of (it | that | the reply)]
  continue:
    tier: 4
    flags: [control]
    sentences: |
      <allowed> <going_on> [then] [{at_reset}]
      {at_reset} <going_on>
      <certain_agents> <allowed> [please | can] <going_on> [{at_reset}]
      ({everyone} <allowed> [please | can] | {all_of_you}) <going_on> [{at_reset}]
      <going_on> [with] (<certain_agents> [<its_queue>] | {everyone} | {all_work}) [{at_reset}]
      ((tell | ask | get) (<certain_agents> | {everyone}) to | (let | have) (<certain_agents> | {everyone})) <going_on> [{at_reset}]
      (<resuming> | release) [the | its] queue | lift the hold
      (<resuming> | release) {all_queues}
      (try again | retry) {at_reset}
