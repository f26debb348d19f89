- name: bare_request
  pattern: (?<=[てで])(ください|下さい)~stop
  tests:
    確認してください。: 確認して。
    削除しないでください。: 削除しないで。
- name: plain_form
  replacementMap:
    ていました: ていた
    になります: になる
    になりました: になった
    できました: できた
    されます: される
    されました: された
    と思います: と思う
  before: ~ending
  tests:
    実行されました。: 実行された。
- name: copula
  pattern: です~stop
  after: ~kanji|[ァ-ーい]
  tests:
    原因は設定です。: 原因は設定。
    原因は設定ですか。:
