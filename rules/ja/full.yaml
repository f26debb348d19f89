- name: plain_verb
  category: structural
  replacementMap:
    を行います: をします
    を行いました: をしました
    を行ってください: をしてください
    を実施します: をします
    を実施しました: をしました
    いたします: します
    いたしました: しました
  after: ~action
  tests:
    確認を実施しました。: 確認をしました。
- name: humble_form
  category: context
  replacementMap:
    ております: ています
    でございます: です
    なのですが: ですが
    たいと思います: たいです
    たいと思っています: たいです
    たいと考えています: たいです
    でしょうか: ですか
  notAfter: る|た|ない|う|く|す
  tests:
    追加したいと考えています。: 追加したいです。
- name: intensifier
  pattern: 本当に|とても|非常に|すごく|ものすごく
  notBefore: "[^。]{0,40}(ない|ません|なかっ|ず|か[。？])|[少高低]"
  tests:
    処理がとても遅いです。: 処理が遅いです。
    とても速くはないです。:
- name: doubled_words
  category: dedup
  replacementMap:
    まず最初に: まず
    まず初めに: まず
    あらかじめ事前に: 事前に
    今現在: 現在
    そしてまた: また
  tests:
    まず最初に確認します。: まず確認します。
- name: regret
  category: terse
  replacementMap:
    してしまいます: します
    してしまいました: しました
  tests:
    停止してしまいます。: 停止します。
