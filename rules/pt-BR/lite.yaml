- name: greeting
  opens: true
  pattern: (oi|olá), tudo bem\?|(olá|oi|e aí|bom dia|boa (tarde|noite))( pessoal| de novo)?~pause
  notBefore: ", mundo"
  tests:
    Olá! O teste falha.: O teste falha.
- name: well_wishing
  opens: true
  pattern:
    - espero que (você )?esteja bem~stop
    - espero (que (isso )?ajude|ter ajudado)~stop
    - (abraços?|atenciosamente|tenha um (bom|ótimo) dia)~pause
  tests:
    Espero que você esteja bem. O teste falha.: O teste falha.
- name: thanks
  opens: true
  pattern: (desde já,? )?((muito )?obrigad[oa]|valeu|agradeço)( desde já| de novo| mesmo| pel[ao] (sua |seu )?(ajuda|atenção|tempo|resposta))*~pause
  tests:
    Ele falha. Muito obrigado desde já!: Ele falha.
- name: apology
  opens: true
  pattern: desculp[ae] (incomodar|(pel)?o incômodo|(pel)?a confusão)~pause(, mas)?
  tests:
    Desculpe incomodar, isso falha.: Isso falha.
- name: announcement
  category: context
  opens: true
  pattern: (tenho uma (pergunta|dúvida)( rápida)?|(boa|ótima|excelente) pergunta)~stop
  tests:
    Tenho uma dúvida. Por que falha?: Por que falha?
- name: throat_clearing
  opens: true
  pattern: (bom|bem|olha|enfim|aliás|a propósito|basicamente|sinceramente|na verdade|antes de mais nada),
  tests:
    Basicamente, isso falha.: Isso falha.
- name: repetition
  category: dedup
  opens: true
  pattern: como (eu )?(já )?(disse|falei|mencionei|comentei|expliquei)( anteriormente| antes)?,
  tests:
    Como eu já disse, isso falha.: Isso falha.
- name: please
  pattern: (por (favor|gentileza)|se não for incômodo),?
  notAfter: diga|dizer|diz
  tests:
    Verifique isso, por favor.: Verifique isso.
- name: polite_question
  category: context
  opens: true
  pattern: (queria|gostaria de) saber se você (pode|poderia)|você poderia
  before: ~request (o|a|os|as|um|uma|este|esse|essa|isso|meu|minha)
  tests:
    Você poderia verificar o arquivo?: Verificar o arquivo?
    Você pode verificar o arquivo.:
- name: wordy_phrase
  category: structural
  replacementMap:
    devido ao fato de que: porque
    pelo fato de que: porque
    com o objetivo de: para
    com a finalidade de: para
    com o intuito de: para
    neste momento: agora
    no presente momento: agora
  tests:
    Use cache com o objetivo de acelerar.: Use cache para acelerar.
