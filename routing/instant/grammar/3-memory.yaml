rules:
  on_day: "{day} | [on | this] {weekday}"
  at_clock: (at | for) {clock}
  in_part: in the {part_of_day} | at {part_of_day}
  moment: >
    (in | after) {duration} [from now] | {duration} from now
    | <at_clock> [<in_part> | this {part_of_day} | {tonight}]
    | <at_clock> [<in_part>] <on_day> [{part_of_day}]
    | [for] <on_day> [{part_of_day}] [<at_clock> [<in_part>]]
    | (this {part_of_day} | {tonight}) [<at_clock>]
  remind_me: remind me | (set | add | create | make) [up] [me] [a] [new] reminder [for me] | do not let me forget
  # Not "create" or "make": those ask for code that is a timer.
  set_timer: "[(set | start) [up] [me] | i (need | want) to (set | start)] [a | an | the] [new]"
  of_what: to | that | about | of
  repeating: >
    (every | each) (({days} | {weekday} [[and] {weekday}]+) [{part_of_day}] | {part_of_day}) [at {clock} [<in_part>]]
    | at {clock} (every | each) ({days} | {weekday} | {part_of_day})
    | (daily | on {days}) at {clock} | every {duration} | {hourly}
  a_schedule: reminder | schedule | scheduled task
  schedules: reminders | schedules | scheduled tasks | timers

lists:
  # The values are days of the week as cron writes them.
  weekday: {"1": monday, "2": tuesday, "3": wednesday, "4": thursday, "5": friday, "6": saturday, "0": sunday}
  days: {"*": day, "1-5": weekday | weekdays | week day | workday, "0,6": weekend | weekends}
  part_of_day: {morning: morning, afternoon: afternoon, evening: evening, night: night}
  tonight: {night: tonight}
  hourly: {hour: every hour | hourly}

intents:
  recall:
    tier: 2
    flags: [read_only]
    tool: recall
    sentences: |
      what do you (remember | recall) [about {topic}]
      what (did i (tell | ask) you | have i (told | asked) you) (to remember [about {topic}] | about {topic})
      do you remember (anything | what i (said | told you)) about {topic}
      (<tell_me> | recall) what you remember [about {topic}]
      <show> [all] (my | your) memories [about {topic}]
  remember:
    tier: 2
    sentences: |
      remember [that | this ,] {text}
      make a note that {about_me}
  forget:
    tier: 2
    sentences: |
      forget (what | everything | all) (i (said | told you) | you (know | remember)) about {topic}
      (forget | delete | remove) (the | my | your | that) memory (about | of) {topic}
      forget [about] my {topic}
      forget that {text}

  remind:
    tier: 2
    sentences: |
      <remind_me> <moment> <of_what> {words}
      <remind_me> <of_what> {words} <moment>
      <moment> remind me <of_what> {words}
      <set_timer> timer [set] (for | of) {duration}
      <set_timer> {duration} timer
      (alert | ping | remind) me in {duration}
  list_schedules:
    tier: 2
    flags: [read_only]
    tool: list_schedules
    sentences: |
      <show> [all] [my] (reminders | schedules) | <show> [all] my <schedules> | <show> the (reminders | schedules)
      (what | which) <schedules> (do i have | are (there | set)) | do i have any <schedules> | what is scheduled
  cancel_schedule:
    tier: 2
    tool: cancel_schedule
    sentences: |
      cancel (the | my) <a_schedule> (to | about | for) {topic}
      cancel (the | my) {topic} (reminder | schedule)
      (delete | remove) my <a_schedule> (to | about | for) {topic}
      stop reminding me (to | about) {topic}
  schedule:
    tier: 2
    sentences: |
      <repeating> {words} in {project}
      <repeating> {work}
      in {project} <repeating> {work}
      {run_something} in {project} <repeating>
