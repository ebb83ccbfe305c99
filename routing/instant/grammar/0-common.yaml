# Intents are tried in the order of these files. docs/instant-commands.md explains the notation.
rules:
  hesitation: um | umm | uh | uhh | er | erm | hmm | oh | ah | well
  filler: <hesitation> | okay | so | hey | hi | hello | all right | now | and | please | just | quickly | actually | voice dev
  request: >
    (can | could | would | will) you | i (want | need | would like | will need) you to | go ahead and | let us
  # These two surround every sentence of an intent that is not `bare`.
  before: "[<filler> | <request>]+"
  after: "[please | thanks | thank you | for me | now | right now]+"

  tell_me: >
    (tell | show | give) me | let me know | do you (know | have) | (can | may | could) i (have | get | know)
    | i (want | need | would like) to know | any idea | (would | do) you mind telling me | do you happen to (know | have)
    | i (wonder | was wondering | am wondering)
  show: show [me] | list | (give | tell) me | what are | (can | let) (i | me) see
  mine: "[all | all of] [the | my | our]"

lists:
  everyone:
    all: everything | everyone | everybody | all [of] [the | my] agents | every agent | them all | all of them
