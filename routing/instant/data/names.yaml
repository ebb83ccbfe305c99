# The names given to agents, in order, each with other spellings of the same sound. These spellings can stop, close and
# approve, so none may be an ordinary word.
agents:
  Atlas: Atlus, Atlass
  Juno: Juneau, Junot, Junno
  Felix: Feliks
  Hazel: Haisel
  Oscar: Oskar
  Winston:
  Dexter:
  Monty: Monte, Montie
  Greta: Gretta
  Jasper:
  Nadia: Nadya, Nadja
  Quincy: Quincey
  Rufus: Roofus
  Sylvia: Silvia
  Toby: Tobey, Tobi
  Victor: Viktor
  Zelda:
  Boris: Borris
  Edgar:
  Fiona:
  Gordon: Gorden
  Harvey: Harvie
  Ingrid:
  Kevin:
  Lucy: Lucie
  Maggie: Maggy
  Murphy: Murphey
  Duncan: Dunkin
  Pablo:
  Simon:

providers:
  claude: Claude Code, Claud
  gemini: Gemini CLI
  codex: Codex CLI

# Ordinary words that Whisper writes for a name. They never stop, close or approve.
misheard:
  claude: cloud, clod, clawed, clot, cloud code, clod code, clawed code
  codex: codecs, codec, code x, kodak, kodaks
  gemini: Jiminy, Gemma and I
  opencode: open coat, open cold, open coad
  Atlas: at last, at less, at loss
  Juno: June, June o, Gino

digits: zero, one, two, three, four, five, six, seven, eight, nine
