# Classes of words that the code asks about.

joiners: and then also but so plus or

# Verbs that begin a piece of work.
work: >
  add adjust analyse analyze apply audit back benchmark build bump change check clean clear commit compare compile
  configure continue convert copy create debug delete deploy describe design disable document draft drop edit enable
  execute explain extract figure find finish fix format generate get go handle implement improve inspect install
  investigate keep lint list look make measure merge migrate move open optimise optimize patch plan port prepare print
  profile publish pull push put read rebase rebuild redo refactor release remove rename repair replace report rerun
  research reset resolve restart restore retry revert review rewrite run scan search send set ship show simplify sort
  speed split start stop summarise summarize switch sync take test tidy translate try undo update upgrade use validate
  verify work write

# After "no", these begin an instruction too.
instructing: do leave skip stick call ask give cd stay avoid limit
before_a_verb: just only first instead please rather never always better
obliging: should must need needs have has

# After "no", these begin an objection, unless one of `agreeing` follows, as in "no, that is fine".
about_the_work: it that this the those they there we because
agreeing: fine okay good right ahead

# Other words that begin a request.
requests: can could would will what why how where tell ask let now give help close remind

# After "tell Atlas that", these show that "that" is not part of the message, as it is in "that test is flaky".
subjects: i we you it they the there this my our all a an

asking: what why how when where which who whether if

# Verbs that make some words a statement of fact.
stating: >
  is are was were am has have had uses use runs run lives live needs need prefers prefer likes like wants goes go means
  listens deploys requires takes works owns belongs expires happen happens should must will can does do always never

# A message made only of these was cut off.
unfinished: to that the a an and then also it um uh please about if have tell ask for

# After "start an agent in shop", these begin a correction or an option, not the task.
not_a_task: >
  no not wait actually sorry or but rather instead called named using with without in on at tomorrow tonight later after
  when once unless never cancel scratch i call name

not_a_message: and or in sorry

undoable: change changes commit commits edit edits message request question instruction instructions stash

# After "thanks for", one of these makes it a complaint.
complaints: breaking ruining destroying wrecking losing ignoring wasting messing screwing crashing mess error errors bug bugs

project_nouns: project repo repository folder directory codebase

# Folder names that are also a part of most projects.
generic_folders: >
  api app apps backend build client code config core data database demo docs frontend lib logs main notes scripts server
  site src test tests tmp tools ui utils web website work

numbers: >
  zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
  eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety

# Left in the text of a reminder or a schedule, one of these means that its time was only partly understood.
times: >
  every each daily weekly monthly hourly today tomorrow tonight morning afternoon evening night noon midnight next week
  weekend weekdays weekends month monday tuesday wednesday thursday friday saturday sunday january february march april
  june july august september october november december am pm minutes hours days except until unless

dangling: the a an to and or not by before after from until for of
