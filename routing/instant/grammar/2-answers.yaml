rules:
  friend: there | again | friend | my friend | buddy | mate | everyone | ai | assistant | computer | voice dev | voicedev
  hello: >
    hello | hi | hey | hiya | heya | howdy | yo | greetings | hola | bonjour | aloha | salutations | ahoy | morning
    | good (morning | afternoon | evening | day) [to you] | [it is] (good | nice | great) to (see | meet) you [again]
    | [i] just wanted to say (hi | hello) | long time no see
  lately: today | lately | right now | so far | these days | this (morning | afternoon | evening) | on this fine day
  well_being: >
    [tell me] how (are you | you are | have you been | you have been | you) [doing | feeling | holding up]
    | how (do you (do | feel) | goes it | was your day)
    | how (is | has) (it going | life | everything | your day | things) [been] [going | treating you] [(with | for) you]
    | how (are | have) things [been] [going] [(with | for) you]
    | what is (up | new | good | happening) [with you] | sup | wassup | whassup
    | (are you | have you been) [doing | feeling] (okay | well | good | all right | fine)
    | (are things | is everything) [going] (okay | well | good | all right) (with | for) you
    | [i] hope (you are | all is) [doing] well | are you having a (good | nice) day
  pleasantry: <hesitation> | <hello> | <friend> | so | why | okay

  much: so much | very much | so very much | a lot | a bunch | a ton | a million | kindly | again | once again
  very: "[really | very | so | truly | greatly | much | most | sincerely | do]+"
  help: >
    that | this | it | everything | (helping | assisting | answering | telling | talking [to | with] | chatting [with]) [me] [out] [with (that | this)]
    | [all] [of] (the | your | that | this | such a) [great | quick | kind | good | helpful] (help | assistance | assist | info | information | answer | answers | response | reply | time | update | support | effort | efforts | work | cooperation | patience | advice | input | service) [with (that | this)]
    | (doing | trying) (that | this | it) | trying | letting me know | what you (did | do | have done) | all you (do | did | have done)
    | being [so] (helpful | there) | giving me (help | assistance | the answer)
  gratitude: >
    (thanks | thank you | thankyou | thx | ty | cheers | gracias | merci [beaucoup] | danke | many thanks) [<much>] [for <help>] [for me] [<much>]
    | [i] [am] <very> (grateful | thankful | appreciative | obliged) [to you] [(for | of) <help>]
    | [i] <very> (appreciate | appreciated) [you] [<help>] [for me] [<much>]
    | (it | that | your help) is <very> appreciated
    | i [just] (want | wanted | would like | need | have) to (thank you | say thanks | say thank you) [for <help>]
    | i (thank you | owe you [one] | can not thank you enough) [for <help>] | you have my [sincere] (thanks | gratitude)
    | you (are | were | have been) <very> (the best | great | awesome | amazing | helpful | kind | a [big | great | huge] (help | lifesaver))
    | (good | great | nice) (job | work) | well done | (that | you) <very> (helps | helped) [me] [a lot]
    | that (is | was) <very> (helpful | kind [of you])
    | i am (glad | happy) [that] you (helped [me] | did that | could help)
  praise: <hesitation> | <friend> | okay | all right | why | great | perfect | cool | nice | awesome | excellent | got it | that is all [i need]

  farewell: >
    (bye | goodbye | good bye | good night | goodnight | farewell | adios | ciao | take care | so long) [for now | now]
    | [i will | we will] (see you | talk [to you] | speak [to you] | catch you) (later | soon | tomorrow | next time | around)
    | see you | until next time | have a (good | nice | great) (one | day | night | evening) | i (have | have got | got | need) to go
    | [it was] (nice | good | great | lovely | a pleasure) (talking | chatting | speaking | to (talk | chat | speak)) [(to | with) you]

  # What the classifier calls casual.
  small_talk: >
    (<pleasantry> | <well_being> [<lately>] | <gratitude> | <praise> | <farewell> | <agreement> | <refusal> | sounds good
    | i see | sorry | lol | haha)+

  at_present: now | right now | currently | at the moment | exactly | at present | today | here
  there: "[over] [there] (in | at | on | for) {place}"
  the_time: "[the] [current | exact | local | present | correct]+ time [of day]"
  time_question: >
    what [the] (time | hour | time of day) (is it | it is | do you have | have you got | do you make it | would it be)
    | what is <the_time> | what <the_time> is | (have you [got] | got | check | look up) <the_time> | <the_time>
  unit_of_date: date | day | day of the (week | month) | weekday | month | year
  date_parts: "[current | full | exact] <unit_of_date> [[and] [the] <unit_of_date>]+"
  it_is: is it | it is | is | will it be | it will be | will be | (is it | it is | is) going to be | would it be | was it | it was | was
  which_day: >
    [for | of] {day} | in {duration} [from (now | today)] | {duration} (from (now | today) | {past}) | in {duration} ['s] time
  date_question: >
    (what | which) <date_parts> (<it_is> | are we (in | on) | do we have) [<which_day>]
    | (what | which) <date_parts> (<which_day> <it_is> | will <which_day> be)
    | what (is | was | will be) [the] <date_parts> [going to be] [<which_day>]
    | what (will | would) (the <date_parts> | {day} 's <date_parts>) be [<which_day>]
    | what (will the <date_parts> <which_day> be | the <date_parts> <it_is> [<which_day>] | the <date_parts> <which_day> <it_is>)
    | [what (is | was | will be)] {day} 's <date_parts> | what {day} 's <date_parts> <it_is> | what is {day}
    | (the | current) (date | day of the week) [<it_is>] [<which_day>] | [the] date <which_day> | current <unit_of_date>
    | ({day} ['s <date_parts>] | the <date_parts> [<which_day>]) <it_is> what [<date_parts>]

  work_out: >
    what (is | are | does | do you get (for | if you | when you)) | how much (is | are) | calculate | compute | work out
    | figure out | solve | evaluate | find | what | (what is | find) the (answer | result | value | solution) (to | of | for)
    | the answer to

lists:
  day:
    "0": today
    "1": tomorrow
    "2": "[the] day after tomorrow"
    "-1": yesterday
    "-2": "[the] day before yesterday"
  past:
    ago: ago
  with_date:
    both: date and time | time and date | day and time

intents:
  greeting:
    tier: 1
    flags: [read_only, bare]
    reply: Hello. What shall we work on?
    sentences: |
      [<pleasantry>]+ <hello> [<pleasantry>]+
      [<pleasantry>]+ (are you there | can you hear me)
  how_are_you:
    tier: 1
    flags: [read_only, bare]
    reply: All good. What shall we work on?
    sentences: |
      [<pleasantry>]+ (<well_being> [<lately> | <friend>]+)+
  thanks:
    tier: 1
    flags: [read_only, bare]
    reply: You're welcome.
    sentences: |
      [<praise>]+ (<gratitude> [<praise>]+)+
  goodbye:
    tier: 1
    flags: [read_only, bare]
    reply: Goodbye.
    sentences: |
      [<praise> | <gratitude>]+ (<farewell> [<friend> | <gratitude>]+)+
  acknowledge:
    tier: 1
    flags: [read_only, bare]
    reply: Okay.
    sentences: |
      [<hesitation> | okay] (got it | i see | understood | good to know | makes sense | cool | nice | noted)
      [<hesitation> | okay] [please] (stop talking | be quiet | quiet | hush) [please]
  help:
    tier: 1
    flags: [read_only]
    reply: >-
      Try "start an agent in" a project and say what it should do. Then you can tell it more, ask for its status, or stop it.
    sentences: |
      help | what can (you do | i say)

  time:
    tier: 2
    flags: [read_only]
    sentences: |
      [<at_present>] [<tell_me>] <time_question> [<at_present>]+ [<there> [<at_present>]]
      <there> [<tell_me>] <time_question> [<at_present>]
      [<tell_me>] what (time is it | is <the_time>) [<at_present>] {place}
      [<tell_me>] [what is] [the] [current] {place} time
      [<tell_me>] [what is | what] [the | today 's] [current] {with_date} [is it | it is] [<at_present>] [<there>]
  date:
    tier: 2
    flags: [read_only]
    sentences: |
      [<tell_me> | remind me [of]] <date_question> [again] [<there>]
      <which_day> what <date_parts> <it_is>
      <which_day> what (will | is) the <date_parts> [be]
      <tell_me> the <date_parts>
  sum:
    tier: 2
    flags: [read_only]
    sentences: |
      [<tell_me> | help me] [<work_out>] {sum} [is | equal | equals | equal to | come to | make | = | together] [what]
