rules:
  agreement: >
    yes | yeah | yep | yup | sure | sure thing | of course | absolutely | affirmative | go ahead | go for it | do it
    | please do | allow (it | that) | approve [it | that] | allow [it] once | approved | confirm | confirmed
  refusal: >
    no | nope | nah | no way | negative | do not | do not (do | allow | run) (it | that) | (deny | reject) [it | that]
    | denied | rejected | never mind | not now | not really | (definitely | certainly | absolutely) not
  the_request: "['s] [request | command]"
  plain_no: >
    no | nope | nah | no way | not (now | yet | that | that one | like that) | do not (do | allow | run) (it | that)
    | (deny | reject | decline) [it | that] | denied | rejected
  asker: it | he | she | they
  the_asked: it | that | this | (that | this | the) (one | command | request)
  letting: >
    [you can | <asker> (can | may)] (run | do | allow | approve | accept) <the_asked> | let (it | him | her) (run | go | do) [<the_asked> | ahead]
    | let <the_asked> through | [<asker> (can | may)] (go ahead | go on | proceed | continue | carry on) [then | with <the_asked>]
    | [<the_asked> is] (fine | okay | all right | good) (by | with) me | <the_asked> is (fine | okay | all right | good | approved)
    | (sounds | looks) (good | fine | okay) [to me] | no problem | sure why not | permission granted | allow | allowed
  refusing: >
    (skip | block | cancel | decline | refuse | leave) <the_asked> | skip | decline | declined | not (this time | yet | that | that one | right now)
    | [please] do not (approve | allow | run | let it [run | do]) [<the_asked>] | i (would rather | prefer) (not | <asker> did not)
    | i do not (think so | want <the_asked> | want it to [run | do] [<the_asked>]) | better not | let us not | hold off | permission denied
  just_once: "[just | only] (once | this once | this time | this one time | for now)"
  lasting: >
    <from_now_on> | <no_more_asking> | going forward | from here on | forever | (any | each) time | whenever [<asker> (wants | needs) [to]]
    | remember (it | that | this | my (answer | choice)) | make (it | that | this) (a rule | permanent | the default)
    | (add | put) (it | that | this) (to | on) the (allow | white | safe) list | (whitelist | allowlist | auto approve) [<this_one>]
    | [you] (do not | never) (need | have) to (ask | check with) [me] [about <the_asked>] [again | any more | anymore | next time]
    | no need to (ask | check with) [me] [again | next time] | stop asking [me] about {words}
  every_one: >
    <all_waiting> | all [of] the (others | rest | waiting ones | pending ones) | the (whole lot | rest | others) | every [single] one [of them]
    | everything (else | in the queue) | all (three | four | five) [of them] | all [the] agents | everybody
  reject_it: "[<hesitation> | okay | no] [please | i] (reject | deny | decline) {agent_name} <the_request>"
  assent: "[<hesitation> | okay | yes | yeah | yep | sure | go ahead | and | please | just]+"
  for_whom: "{reach} | for {agent_name}"
  tell_it: "[and | but] [then] ((tell | ask | get) (it | him | her | them) to | (have | make) (it | him | her | them))"
  this_one: it | that | this | (that | this) (one | command) | {alike}
  from_now_on: always | every time | from now on | for good | permanently | in [the] future
  no_more_asking: >
    (do not | never | no need to) ask [me] [about] [<this_one>] (again | any more | anymore | next time | every time)
    | stop asking [me] [about] [<this_one>]
  all_waiting: >
    (all | everything | everyone | them all | all of (them | those | it) | both [of them] | all [of] [the] [pending | waiting | open] requests
    | the lot) [[that is | that are] (pending | waiting)]
  halt: stop | halt | interrupt | abort
  other_agents: "[[and] {agent_name}]+"
  certain_agents: "{certain_agent} [[and] {certain_agent}]+"
  go_to: open [up] | show [me] | go to | switch to | take me to | bring up | pull up | (go | switch | take me) back to
  set_mode: (switch | change | go | set it) [back | over] (to | into) | use | turn on | enable | enter
  override: >
    [<filler>]+ (use | with | in) [the] {mode} (mode | power) for (this | this one | this message | this question) [,]
    | [<filler>]+ use [the] {mode} (mode | power) (, | to | and)
    | [<filler>]+ use {mode} for (this | this one) ,
    | [in | with] {mode} (mode | power) ,

lists:
  # These mean something else, or nothing, unless a request was just heard.
  answer:
    "yes": "[<assent> | all right]+ (<letting> | <agreement>)+ [<just_once>]"
    "no": "[<hesitation> | yeah no | no | nope | nah]+ <refusing> [<refusal>]"
    always: >
      [<assent>] [<letting> | <agreement> | now]+ [and] <lasting>+
      | [<assent>] (always | permanently) <letting> | [<assent>] <asker> can always (run | do) {words}
      | [<assent>] <the_asked> is always (fine | okay | allowed)
    approve_all: >
      [<assent>] [<letting> [and]] [[say] yes to | go ahead with | approve | allow | accept | let | green light] <every_one>
      [through | [can] go [ahead] | [is | are] (approved | fine | okay)] [too | as well]
      | [<assent>] they (can all go [ahead] | are all (fine | okay | approved))
  all_work:
    all: everything | all | it all | all [of] [the] work | the [whole] lot | (whatever | everything that) is running
  alike:
    "yes": (commands | things | anything | everything) like (that | this) | (those | these) [commands] | (that | this) kind of (command | thing)
  reach:
    agent: for (this agent | it | him | her)
    project: (for | in) (this | the) (project | repo) | for (everyone | all agents | every agent) | here
  mode:
    auto: auto | automatic
    quick: quick
    full: full | full power
    hybrid: hybrid
    race: race
  page:
    settings: settings
    memory: memory page | memories page
    insights: insights
    inbox: inbox
    machines: machines page
    chat: "[main] chat | orchestrator"
  view:
    changes: changes | diff
  back:
    chat: go back | back | take me back | back to [the] [main] chat | go home

intents:
  "yes":
    tier: 1
    flags: [control, bare]
    sentences: |
      [<hesitation> | okay] <agreement>+ [please | thanks | thank you]
  "no":
    tier: 1
    flags: [control, bare]
    sentences: |
      [<hesitation>] <refusal>+ [please | thanks | thank you]
  approve:
    tier: 4
    flags: [control, bare]
    sentences: |
      [<hesitation> | okay | yes | yeah] [please | i] approve {agent_name} <other_agents> <the_request> [please]
      [<hesitation> | okay | yes | yeah] [please] allow {agent_name} ['s] (request | command) [please]
  reject:
    tier: 4
    flags: [control, bare]
    sentences: |
      <reject_it> <other_agents> [please]
      [<hesitation> | okay | no] [please] (reject | deny | decline) <all_waiting> [please]
      <reject_it> (<tell_it> | [and] tell (it | him | her | them) | and say | because | ,) {text}
      <reject_it> {instruction}
  always:
    tier: 4
    flags: [control, bare]
    sentences: |
      [<assent>] [you can] always (allow | approve | accept | say yes to) [<this_one> | {words}] [<for_whom>] [<from_now_on>] [please]
      [<assent>] [you can] always (allow | approve) {agent_name} <the_request> [please]
      [<assent>] [(allow | approve) [<this_one>]] [<for_whom>] always [<for_whom>] [please]
      [<assent>] (allow | approve) [<this_one>] [<for_whom>] <from_now_on> [<for_whom>] [please]
      [<hesitation> | okay] <agreement>+ [and] (<no_more_asking> | <from_now_on>) [please]
  approve_all:
    tier: 4
    flags: [control, bare]
    sentences: |
      [<assent>] (approve | allow | accept | [say] yes to) <all_waiting> [please]
  to_a_request:
    tier: 4
    flags: [control, bare]
    sentences: |
      {answer} [please | thanks | thank you]
  repeat:
    tier: 1
    flags: [control, read_only]
    sentences: |
      say (that | it) again | say again | repeat that | repeat | come again | pardon [me]
      [sorry] what (did you [just] say | was that)
      [sorry] i did not (catch | hear) that

  stop:
    tier: 4
    flags: [control]
    sentences: |
      [wait | no]+ <halt>+ [it | that | working]
      [wait | no]+ (<halt> | cancel | pause | freeze) ({everyone} | {all_work})
      shut {all_work} down | drop {all_work}
      {everyone} [please] (<halt> | pause | freeze) [working]
      tell {everyone} to stop [working]
      (<halt> | cancel) <certain_agents>
      (tell | ask) <certain_agents> to stop [working]
      {agent_name} , stop [working]
  no_because:
    tier: 4
    flags: [control, bare]
    sentences: |
      [<hesitation>] (<plain_no>+ [thanks | thank you] | [<plain_no>] do not ,) (<tell_it> {text} | (tell | ask) {agent_name} to {text} | {instruction})
      [<hesitation>] <plain_no>+ {objection}
      [<hesitation>] {alternative}
  mixed_answer:
    tier: 4
    flags: [control, bare]
    sentences: |
      [<assent>] (approve | reject | deny) {agent_name} <the_request> (and | but | except | ,) {text}
      [<assent>] (approve | allow | reject | deny) <all_waiting> (but | except | apart from | other than) {text}
      (yes | yeah | yep | sure) (but | except) {text}
  close:
    tier: 4
    flags: [control]
    sentences: |
      (close | dismiss) <certain_agents>
      (close | dismiss) (all [of] [the | my] agents | every agent)

  status:
    tier: 2
    flags: [control, read_only]
    tool: agent_status
    sentences: |
      [<tell_me>] [what is] [the | a] [current | agent] status [update | report]
      [<tell_me>] [what is] [the] status (of | on) (everything | everyone | <mine> agents)
      [<tell_me>] [what is] [the] status [of | on | for] {agent}
      [<tell_me>] [what is] {agent} ['s] status
      [<tell_me>] how (is {agent} | {agent} is) (doing | getting on | coming along)
      how is {agent_name} [going]
      how (are <mine> agents | is everyone) [doing | getting on]
      (is | has) {certain_agent} (done | finished | busy | stuck | still (working | running | going | busy)) [yet]
      is {agent_name} (working | running | idle | waiting)
      check on {agent} | check on <mine> agents
      <show> <mine> [open | running | active] agents
      (what | which | how many) agents (are [there] [open | running | working | busy | active] | do i have [open | running])
      (who | is anyone | is anybody | are any agents) [is] [still] (working | busy | waiting | running)
      (what is | is anything) [still] running
  current_task:
    tier: 2
    flags: [control, read_only]
    tool: current_task
    sentences: |
      [<tell_me>] what (is {agent} | {agent} is) [currently] (doing | working on | up to | busy with)
      [<tell_me>] what (is (everyone | everybody) | are (<mine> agents | they)) (doing | working on | up to)
      [<tell_me>] what (are (you | we) | am i) [currently] working on
      [<tell_me>] [what is] [the | my | your | our] current task
      [<tell_me>] [what is] {agent} ['s] [current] task
  last_reply:
    tier: 2
    flags: [control, read_only]
    tool: last_reply
    sentences: |
      what did {agent} [just | last] (say | reply | answer | report) [last]
      [<tell_me> | read [me | out]] [what (is | was)] {agent} ['s] (last | latest) (reply | message | answer | response)
      [<tell_me> | read [me | out]] [what (is | was)] [the] (last | latest) (reply | message | answer | response) (from | of) {agent}
      (<tell_me> | read [me]) what {agent} [just] said
  review:
    tier: 4
    flags: [control]
    tool: review_changes
    sentences: |
      [<tell_me>] what (did {agent} change | has {agent} changed | {agent} [has] changed)
      what (changes | files) (did {agent} (make | change) | has {agent} (made | changed))
      review {agent} ['s] (changes | work | diff)
  missed:
    tier: 2
    flags: [control]
    tool: missed_notices
    sentences: |
      what (did i miss | have i missed) | (did i miss | have i missed) anything | catch me up | any (news | updates)
      (what | did anything) (happened | happen) while i was (away | gone | out)
  list_conversations:
    tier: 2
    flags: [read_only]
    tool: list_conversations
    sentences: |
      <show> <mine> [recent] (conversations | chats)
      (what | which) (conversations | chats) (do i have | are there)
  list_connections:
    tier: 2
    flags: [read_only]
    tool: list_connections
    sentences: |
      <show> my connections | (what | which) connections (do i have | are set up)
  list_projects:
    tier: 2
    flags: [read_only]
    tool: list_projects
    sentences: |
      <show> <mine> projects
      (what | which) projects (do (i | we | you) (have | see | know) | are there)

  switch_mode:
    tier: 2
    flags: [control]
    tool: switch_mode
    sentences: |
      [<set_mode>] [the] {mode} mode
      (switch | change) [back] to {mode}
      (set | switch | change) [the] mode to {mode}
  open:
    tier: 2
    flags: [control]
    sentences: |
      {back}
      <go_to> [the | my] {page} [page]
      <go_to> [the | its] {view} [(of | from | for) {agent}]
      <go_to> {agent} ['s] {view}
      <go_to> {agent} ['s (chat | conversation)]
