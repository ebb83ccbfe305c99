rules:
  friend: >
    there | again | [my | old | good] (friend | buddy | pal | mate) | man | dude | bro | sir | everyone | ai | bot | robot
    | assistant | computer | voice dev | voicedev | siri | alexa
  hello: >
    (hello | hullo | hi | hey | hiya | heya | heyo | howdy | yo | greetings | hola | bonjour | ciao bella | aloha | hallo
    | salutations | ahoy [hoy] | g'day | namaste | buenos dias | guten tag | top of the morning
    | [good] (morning | afternoon | evening) | good day) [to you]
    | [it is] [<very>] (good | nice | great | lovely | glad | pleased | happy | a pleasure) to (see | meet | hear from) you
    | [i] [just] (wanted | want) to say (hi | hello) | long time no see | wake up | i am back
    | [are] you (there | awake | listening | around) | [is] (anyone | anybody) (there | home) | can you hear me
  lately: >
    today | tonight | lately | now | right now | so far | these days | recently | at the moment
    | [on] this [fine | lovely | beautiful] (morning | afternoon | evening | day)
  faring: doing | doin | feeling | feelin | holding up | keeping | faring | getting (on | along)
  fine: "[<very>] (okay | well | good | all right | fine | great)"
  your_life: it [been] <going> | life | everything | things | [your | the] (day | morning | afternoon | evening | week) | the world
  going: going | goin | hanging | hangin | treating you
  well_being: >
    [[can you | please] tell me | i (want | would like) to know | i wonder | let me know]
    how [is] (are you | you are | have you been | you have been | you [been]) [<faring>]
    | how (do you (do | feel) | goes it | was your (day | night | weekend)) | how is (the | my) <friend> <faring>
    | [tell me] how (is | has | are | have) <your_life> [been] [<going>] [(with | for) you]
    | tell me how <your_life> (is | are | has been) [<going>] [(with | for) you]
    | what is (up | new | good | happening | cracking | shaking | the good word) [with you] | what is going on with you
    | what up | sup | wassup | whassup | whatsup | what have you been up to | how about (you | yourself)
    | (are you | have you been | you) [<faring>] <fine>
    | (are | is | has) (things | everything | life | all | your day) [been] [<going>] <fine> (with | for) you
    | is (your day | life) [<going>] <fine>
    | [i] (hope | trust) [that] (you are | all is | your day is | things are) [<faring> | <going>] <fine>
    | (are you | [i] hope you are) having a (good | nice | great) day
  pleasantry: <hesitation> | <hello> | <friend> | so | why | okay

  much: so much | very much | so very much | a lot | alot | a bunch | a ton | a million | heaps | kindly | [once] again | anyway | as always
  very: "(really | very | so | truly | greatly | much | most | sincerely | deeply | extremely | incredibly | super | quite | totally | definitely | certainly | always | forever | eternally | such)+"
  good: >
    good | great | nice | kind | sweet | thoughtful | helpful | useful | awesome | amazing | wonderful | excellent
    | fantastic | brilliant | perfect | lovely | terrific | big | huge | quick | fast | prompt | hard
  # The word after "for the" or "appreciate your" can be any noun. A longer phrase could hide a request.
  thing: >
    (that | this | it | everything) [all] | all [of] (that | this | it) | help | assistance
    | [all [of]] (the | your | my | that | this | those | these | such [a] | a | an) [<very>] [<good>]+ {noun}
  did: (did | do | have done | done | said | gave | have given | provided | helped | answered | assisted | told | found | could help)
  favour: >
    (<thing> | (what | all | everything) [that] you [just] <did> [[for] me] | <thing> [that] you [just] <did> [[to | for] me]
    | [you | your] ({gerund} | taking the time to (help | answer)) [me | us] [out | know | up] [[to | with] me] [<thing>]
    | being [<very> | a] (<good> | there | here | patient | my assistant) [help])
    [(with | on | to | in | for) <thing>] [for me] [today]
  thank_you: >
    [many | special | big | a (big | thousand | million) | my [sincere] | much] (thanks | thank you | thankyou | thanx | thx | ty | gratitude)
    | cheers | [muchas] gracias | merci [beaucoup] | danke | grazie | kudos | bless you
  gratitude: >
    <thank_you> [to you] [<much>] [for <favour>] [<much>]
    | [i [am | feel] | we are] [<very>] (grateful | thankful | appreciative | obliged | indebted) [to you]
      [(for | of) (<favour> | you) | [that] you <did> [me] [<thing>] [for me]]
    | [i | we] [<very>] [do] (appreciate | appreciated) [you [for]] [<favour> | that you <did> [me] [<thing>]] [<much>]
    | <favour> (is | are | was | were | has been) [<very>] appreciated
    | (i [just | really] (want | wanted | would like | need | have) to | i (must | should) | let me | [just] wanted to)
      (thank you | say thanks | say thank you | (express | offer | give you) my (thanks | gratitude | appreciation)) [for <favour>]
    | i [<very>] [do] (thank you | owe you [one | big time] | can not thank you enough | give you (thanks | my thanks)) [<much>] [for <favour>]
    | (you have | [please] accept | i have | i owe you) [my | much | so much | a lot of] [sincere | eternal | deepest] (thanks | gratitude | appreciation) [for <favour>]
    | you (are | were | have been) [<very>] (the best | [a | an] [<very>] (great | awesome | amazing | wonderful | fantastic | brilliant | helpful | kind | sweet | thoughtful) [assistant]
      | [of | a | an] [<good>] (help | assistance | lifesaver | life saver | star | gem | legend)) [to me | to (do that | help [me])] [today]
    | [you (did | have done) a | what a] (good | great | nice | excellent | awesome | fantastic) (job | work | answer) [(with | on) <favour>] | well done | you rock | way to go
    | (that | this | you | your (answer | help)) [have | has] [<very>] (helps | helped) [me] [out] [<much>]
    | (that | this | your (answer | help | response | reply)) (is | was | has been) [<very>] [a] (helpful | useful | kind [of you] | (nice | sweet | good) of you | <good> help)
    | your (answer | help | response | reply) (is | was) [<very>] (good | great | perfect | excellent)
    | [i am] [<very>] (glad | happy | pleased) ([that] you (<did> [me] [out] [with] [<thing>] [for me] | are here | were (here | there | able to help [me])) | (with | for) your (answer | help | response))
    | i could not have done (it | this | that) without you | (that | it) means a lot [to me]
  praise: >
    <hesitation> | <friend> | okay | all right | why | hey | wow | gee | and | got it | that is all [i (need | needed)]
    | [that is | that was] [<very>] (great | perfect | cool | nice | awesome | excellent | sweet | wonderful | fantastic | brilliant | lovely | amazing)

  farewell: >
    (bye | goodbye | good bye | good night | goodnight | farewell | adios | ciao | sayonara | au revoir | cya | peace out
    | take care | take it easy | so long) [for now | now | later]
    | [i will | we will] (see you | talk [to you] | speak [to you] | catch you) [again] (later | soon | tomorrow | next time | around | in a (bit | while))
    | see you | until next time | have a (good | nice | great) (one | day | night | evening | weekend)
    | i (have | have got | got | need) to (go | leave) | i am (leaving | off | heading out | (out of | outta) here)
    | [it was | it has been] [<very>] (nice | good | great | lovely | fun | a pleasure) (talking | chatting | speaking | to (talk | chat | speak)) [(to | with) you]
    | [this was a | that was a] (nice | good | great) (talk | chat | conversation)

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
    | how late is it | what does (the | your) clock say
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
    | figure out | provide | solve | evaluate | find | what | (what is | find) the (answer | result | value | solution) (to | of | for)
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
  how_are_you:
    tier: 1
    flags: [read_only, bare]
    reply: All good. What shall we work on?
    sentences: |
      [<pleasantry>]+ (<well_being> [<lately> | <pleasantry>]+)+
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
      [<hesitation> | okay] (got it | i see | understood | good to know | makes sense | noted)
      [<hesitation> | okay] ([<very>] (cool | nice | awesome | excellent | brilliant))+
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
