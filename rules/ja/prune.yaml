- name: prune_ending
  score: 0.1
  pattern: (?<=です|ます)(よね|ね|よ)~stop|です~stop
  after: ~kanji|[ァ-ーいす]
  tests:
    原因は設定です。: 原因は設定。
- name: prune_adverb
  score: 0.2
  pattern: とても|本当に|やはり|やっぱり
  notBefore: "[^。]{0,40}(ない|ません|なかっ|ず|か[。？])|[少高低]"
  tests:
    処理がとても遅い。: 処理が遅い。
