# Phrases that routing/meaning looks for inside a sentence. None is a command by itself.
rules:
  one_agent: one | agent | guy | bot | session | worker
  several_agents: agents | ones | guys | bots | sessions | workers
  trait: "{state} | {exact_provider} | {exact_project}"
  narrowed: >
    [else] [[[that | who] (is | are)] [working] (in | on) {project}] [[that | who | which] (is | are | has | have) [already | still] {state}]
    [(except | but | apart from | other than | besides) [for] {certain_agent} [and {certain_agent}]]
  group: >
    ({quantity} [of] [the | my | those | these] [<trait>]+ (<several_agents> | agent) | [the | my | those | any] [two | three] <trait>+ <several_agents>
    | (the | my) agents | {quantity} of (them | you | those) | (them | you) {quantity} | {whole} | {others}) <narrowed>
  described: >
    (the | that) ({other} <one_agent> | <trait>+ <one_agent> | <one_agent> [that | who | which] [is | has] [just | still] {state})
    | (whoever | whichever [<one_agent>]) [is | has] {state}
    | (the | that) [{state}] {exact_provider} [<one_agent>] (in | on) [the] {exact_project}
  the_coder: (the | my) (code | coding) agent
  # The words after this name a task.
  doer: >
    ((the | that) <one_agent> | whoever | whichever <one_agent>) [that | who | which] [is | 's | was | has been]
    (on | with | for | {gerund} [on | with | into | at | up] | did | does | wrote | fixed | added | built | made | worked on | has | had)

  correction: >
    [<hesitation>]+ ((no | wait | sorry | pardon | actually | oops | whoops | hang on | hold on | excuse me | {amend}) [<hesitation>]+)+
  second_thoughts: >
    [<correction> | you know what]+ (never mind | nevermind | forget (it | that) | scratch that | do not bother)
    | <correction> do not [do (it | that)]
  not_now: >
    if | when | whenever | once | after | unless | as soon as | later | tomorrow | tonight | eventually | afterwards
    | at some point | in {duration} | at {clock} | never mind | (let us | but) wait | not yet | or (maybe | actually | rather)
  # It opens a question that orders nothing.
  inquiry: >
    [why | when | who | how come] (did | has | was | were | is | are) | (have | do | should | must) (i | we) | (have | do) you
    | how come | who | what (happens | would happen) | how do (i | we | you) | when should

  each_task: >
    [and] (one | another [one] | (the | a) (other | first | second | third | fourth) [one | agent] | {exact_provider})
    [in {project}] (to | for | on | should | can | that | who | {gerund})

  time_piece: >
    <repeating> | <moment> | (in | for | after) [about | like | around] {duration} ['s time] | {duration} [from now]
    | (around | at around | at about | at like | by) {clock} [<in_part>] | <in_part> | next {weekday} | {daily} | on {days}
    | (every | each) single {days}

lists:
  state:
    idle: idle | finished | done | free | completed | inactive
    busy: busy | working | running | active
    waiting: waiting | blocked | stuck
    failed: failed | crashed
  quantity:
    all: all | every | each | all (three | four | five)
    both: both | the two | two
  whole:
    all: everyone | everybody | everything | the [whole] (lot | team | crew) | anyone | anything
    both: both | them
  others:
    "yes": the others | the rest [of them] | the other (agents | ones) | all the others | (everyone | everybody) else
  other:
    "yes": other
  amend:
    "yes": i mean | i meant | [or] rather | or (actually | better [yet] | no) | make (that | it) | scratch that | strike that | correction | my bad | wrong (one | agent) | what am i saying | (no | actually | wait) do not ,
  daily:
    "yes": daily | everyday
