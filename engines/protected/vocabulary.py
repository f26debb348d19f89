"""Word lists for en, de, es, fr, id, pt-BR, ja and zh, in that order. A word listed for one is protected in all."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words("""
    no not never none nothing nobody nowhere neither nor without cannot non hardly barely scarcely rarely seldom
    dont doesnt didnt cant wont isnt arent wasnt werent shouldnt couldnt wouldnt mustnt havent hasnt
    nicht nichts nie niemals niemand nirgends nirgendwo kein keine keinen keinem keiner keines keinesfalls nein ohne
    weder kaum
    nunca jamás nada nadie ningún ninguno ninguna ni sin tampoco
    ne pas jamais rien personne aucun aucune sans guère nul nulle
    tidak tak bukan jangan belum tanpa nggak gak enggak tiada
    não nao ninguém nenhum nenhuma nem sem tampouco
""")

_CONDITIONS = """
    if unless when whenever while until till before after once except only whether otherwise else provided providing
    assuming or but instead although though despite because avoid
    wenn falls sofern solange sobald bis bevor nachdem außer ausser nur ob sonst andernfalls oder aber sondern statt
    anstatt obwohl weil
    si cuando mientras hasta antes después salvo excepto solo sólo solamente únicamente sino o pero aunque porque
    s'il s'ils quand lorsque lorsqu'il lorsqu'on tant jusqu'à jusqu'au avant après sauf seulement uniquement sinon
    ou mais
    jika kalau bila apabila jikalau seandainya asalkan ketika saat selama sampai hingga sebelum sesudah setelah kecuali
    hanya cuma atau tetapi tapi namun meskipun karena
    se caso quando enquanto até depois exceto só somente apenas senão mas embora
"""
_MODALS = """
    must should shall may might can could would ought maybe perhaps probably possibly likely unlikely
    muss musst müssen müsste soll sollst sollen sollte solltest sollten darf darfst dürfen kann kannst können könnte
    könnten vielleicht wahrscheinlich eventuell vermutlich
    debe debes deben debemos debería deberías deberíamos puede puedes pueden podría quizá quizás probablemente
    doit dois doivent devons devez devrait devrais faut faudrait peut peux peuvent pourrait probablement
    harus wajib perlu boleh bisa dapat sebaiknya seharusnya mungkin
    deve devem devemos deveria precisa pode podem poderia talvez provavelmente
"""
_QUANTITIES = """
    all every each any some both either most few many several always often sometimes usually more less fewer least
    zero one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred thousand
    million half twice first second third last
    alle allen aller alles jede jeder jeden jedem jedes einige manche beide immer oft manchmal mehr weniger mindestens
    höchstens null zwei drei vier fünf sechs sieben acht neun zehn elf zwölf hundert tausend
    todo toda todos todas cada algunos algunas ambos siempre más menos cero dos tres cuatro cinco seis siete ocho nueve
    diez cien mil
    tout toute tous toutes chaque certains quelques plusieurs toujours parfois plus moins zéro deux trois quatre cinq
    sept huit neuf dix cent mille
    semua setiap tiap seluruh beberapa selalu sering kadang lebih kurang nol satu dua tiga empat lima enam tujuh delapan
    sembilan sepuluh ratus ribu
    tudo alguns algumas sempre dois duas três quatro sete oito nove dez cem
"""
PIVOTS = _words(_CONDITIONS + _MODALS + _QUANTITIES)

PIVOT_PHRASES = (
    r"(?i)\b(?:as long as|as soon as|in case|es sei denn|a menos que|siempre que|en caso de|con tal de|tal vez"
    r"|à condition|à moins|au cas où|pourvu que|desde que|contanto que|a não ser)\b"
)

UNSPACED_NEGATIONS = (
    "ません|なかっ|なけれ|なくて|ない|なく|なし|(?<![必ま])ず|禁止|だめ|るな(?=[。！]|$)"  # ja
    "|[不没沒无無未勿否莫]|非(?!常)|(?<![特分区级类识性个告])别"  # zh
)
UNSPACED_PIVOTS = (
    "もし|場合|なら|たら|だら|[えけせてねべめれ]ば|とき|限り|以外|だけ|のみ|しか|まで|前に|後[でに]|または|ただし"
    "|必ず|必要|べき|かも|たぶん|おそらく|すべて|全て|全部|常に"
    "|如果|假如|要是|若|除非|除了|只有|只要|只|仅|一旦|否则|的话|之前|之后|直到|或者?|但是?"
    "|必须|应该|应当|需要|可能|可以|也许|大概|所有|每|都|总是|至少|最多|一些"
    "|[〇零一二两三四五六七八九十百千万亿億]+"
)

CAPITALISED_PRONOUNS = _words("I I'm I’m I'd I’d I've I’ve I'll I’ll Sie Ihnen Ihr Ihre Ihrer Ihren Ihrem Anda")
ARTICLES = _words("the a an der die das el la los las le les o os as")

# Set phrases, most of them polite. The words in them state no condition, possibility, amount or name.
_SENTENCE_START = r"(?:(?<![^\n])|(?<=[.!?,:] )|(?<=[¿¡])|(?<=\bso )|(?<=\band )|(?<=\balso ))"
_SPACED_COURTESIES = (
    _SENTENCE_START
    + r"(?:(?:could|can|would) you|(?:kannst|könntest) du|(?:können|könnten) Sie|(?:me )?(?:puedes|podrías?)"
    r"|(?:est-ce que )?tu peux|peux-tu|(?:você )?(?:pode|poderia))",
    r"I(?: was|['’]m| am) (?:just )?(?:wondering|hoping) (?:if|whether) you (?:could|can|would)",
    r"it would be (?:really )?(?:great|nice|helpful) if you could",
    r"I(?: would|['’]d) (?:really |greatly )?appreciate it if you could",
    r"do you think you could|I would be (?:very |really |so |most )?(?:happy|glad|grateful)|thanks a million",
    r"as you can see|(?:hi|hello|hey) all",
    r"I would (?:really )?(?:like|love)|if you (?:don['’]t|do not|wouldn['’]t) mind(?=[,.?])",
    r"first of all|many thanks|(?:for )?all (?:of )?your help|any help (?:would be|is)|hope all is well",
    r"let me know if you (?:have any (?:other |further |more )?questions|need anything else)",
    r"(?:sorry|hate) to (?:bother|trouble|bug) you(?: again)?, but|sorry for the (?:trouble|delay|long \w+), but",
    r"(?:sorry|apologies) if this is an? (?:silly|dumb|stupid|basic|obvious|beginner) question(?:, but)?",
    r"this (?:may|might) be an? (?:silly|dumb|stupid|basic|obvious|beginner) question(?:, but)?",
    r"when(?:ever)? you (?:get|have) (?:a|the) (?:chance|moment|minute|second)(?=[,.?!])",
    r"if (?:it['’]s|it is|that['’]s) not too much trouble|(?:please )?(?:don['’]t|do not) hesitate to(?= ask| reach)",
    r"(?:would it be possible for you to|is there any (?:way|chance) (?:that )?you (?:could|can))",
    r"as you (?:may|might|probably) (?:already )?know|first and foremost|all of a sudden|for some reason",
    r"any (?:advice|guidance|suggestions|pointers|thoughts|insights?) (?:would be|is|are)(?= \w* ?appreciated)",
    r"die (?:Störung|Verwirrung), aber|(?:molestias?|confusión), pero|déranger, mais|(?:incomodar|incômodo), mas",
    r"como (?:\w+ ){0,2}(?:dije|comenté|mencioné|disse|falei|mencionei) antes(?=,)|l['’]ai (?:dit|mentionné) plus tôt",
    r"(?:vielen|besten|herzlichen|lieben) Dank|im Voraus|(?:deine|Ihre|eure) (?:Hilfe|Unterstützung|Mühe|Zeit)",
    r"guten (?:Morgen|Tag|Abend)|(?:viele|liebe|beste) Grüße|im (?:Grunde|Prinzip|Moment)|die Störung",
    r"ich (?:wollte (?:mal |nur )?fragen|habe mich gefragt), ob|(?:gute|super) Frage|zum Beispiel",
    r"(?:eine )?(?:kurze|kleine) Frage|zum jetzigen Zeitpunkt|in der Lage|der Meinung|(?:aufgrund|trotz) der Tatsache",
    r"freundlichen Grüßen|schönen Tag|schönes Wochenende|die Verwirrung",
    r"me preguntaba si (?:podrías|puedes)|si no es (?:mucha )?molestia|antes que nada|mil gracias|hola a todos",
    r"s['’]il (?:te|vous) pla[iî]t|je me demandais si|bonjour à tous|tout d['’]abord",
    r"(?:apakah )?(?:kamu|anda) bisa (?=tolong)|(?:bisa|boleh) (?=(?:minta )?tolong)|halo semua",
    r"dans le but de|com o (?:objetivo|intuito) de|no (?:presente momento|entanto)|uma olhada no",
    r"o que acontece é que|(?:pelo|o) incômodo",
    r"kalau tidak keberatan|antes de mais nada|se não for incômodo|(?:oi|olá), tudo bem",
    r"(?:queria|gostaria de) saber se você (?:pode|poderia)",
)
_UNSPACED_COURTESIES = (
    "(?:いただけ|もらえ|ください)(?:ません|ない)(?:でしょう)?か|いただけ(?:れば|たら)(?:幸い|助かり|嬉し)|いただけ",
    "すみません|申し訳(?:ありません|ございません|ないのですが)|もしよろしければ",
    "(?<=正如我|就像我)之前|需要注意的是|一个小问题|(?<=することが)可能(?=です)|不好意思|能不能|可不可以|能否|一下|十分感谢|万分感谢|如果方便的话|不胜感激|你可以(?=帮我)",
)
COURTESIES = rf"(?i)\b(?:{'|'.join(_SPACED_COURTESIES)})\b|{'|'.join(_UNSPACED_COURTESIES)}"

# A word that is spoken of, without quote marks.
MENTIONED = r"(?i)\b(?:word|term|keyword|string|named|called|wort|palabra|mot|kata|palavra)s? (?P<word>[^\W\d]++)"

# What is to be said or sent, without quote marks: from the colon to the end of the next paragraph.
DICTATED = (
    r"(?i)(?:\b(?:say|says|said|reads|reply|respond|answer|print|write|send|display|text|message|label|title|prompt"
    r"|antworte|schreibe?|sende|nachricht|responde|escribe|envía|texto|mensaje|réponds|écris|envoie|texte"
    r"|balas|tulis|kirim|teks|pesan|responda|escreva|envie|mensagem)\b(?: [\w'’]++){0,4} ?"
    r"|(?:返信|表示|送信|文章|文面|回复|显示|发送|内容|文案)\w{0,8})"
    r"[:：]\s*+(?P<words>(?:[^\n]|\n(?![ \r]*\n))++)"
)
WORK_ON_WORDING = (
    r"(?i)\b(?:translate (?:this|these|it|that|my|to|into|the (?:following|above|text|message|e-?mail))\b|proof-?read"
    r"|verbatim|word[ -]for[ -]word|(?:fix|check|correct|improve) (?:the |my )?(?:grammar|spelling|wording|tone)"
    r"|(?:rewrite|rephrase|reword|polish) (?:this|my|the following) (?:text|sentence|paragraph|message|e-?mail|letter)"
    r"|exact(?:ly)? (?:this |these |the following )?(?:text|words|wording)"
    r"|übersetzen?\b|korrekturlesen|wortwörtlich|traduce\b|traducir|palabra por palabra|traduis|traduire|mot pour mot"
    r"|terjemahkan|menerjemahkan|kata demi kata|traduz[ai]|palavra por palavra)"
    r"|翻訳して|訳して|校正して|添削|一字一句|翻译成|翻译一下|请翻译|帮我翻译|校对|润色|逐字"
)
