- name: bare_request
  pattern: (?<=[てで])(ください|下さい)~stop
  tests:
    確認してください。: 確認して。
    削除しないでください。: 削除しないで。
# After one kanji, します may end another verb (話します), whose plain form differs.
- name: plain_form_of_suru
  replacementMap:
    します: する
    しました: した
  after: ~action|を|[ァ-ー]{2}|停止|発生|失敗|成功|表示|送信|使用|終了
  before: ~ending
  tests:
    確認しました。: 確認した。
    話します。:
- name: plain_form
  replacementMap:
    ています: ている
    ていました: ていた
    があります: がある
    になります: になる
    になりました: になった
    できます: できる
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
