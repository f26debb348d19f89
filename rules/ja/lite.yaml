- name: greeting
  opens: true
  pattern: (こんにちは|こんばんは|おはようございます|はじめまして|お疲れ(様|さま)です|(いつも)?お世話になって(おり|い)ます)~pause
  notBefore: 、世界
  tests:
    こんにちは。テストが失敗します。: テストが失敗します。
- name: thanks
  opens: true
  pattern: (いつも|どうも|本当に|ご(回答|返信|対応|協力))?ありがとう(ございます|ございました)?~pause
  tests:
    動きました。ありがとうございます。: 動きました。
    ありがとうと表示します。:
- name: sign_off
  opens: true
  pattern: (以上、)?(どうぞ|何卒|引き続き)?(よろしく|宜しく)お願い(いた|致)?(します|申し上げます)~stop
  tests:
    直してください。よろしくお願いいたします。: 直してください。
- name: apology
  opens: true
  pattern:
    - (お忙しいところ|大変)*(恐れ入りますが|恐縮ですが|お手数ですが|お手数をおかけしますが|申し訳(ありません|ございません)が|申し訳ないのですが)
    - (すみませんが?|もしよろしければ)~pause
  tests:
    お忙しいところ恐れ入りますが、確認してください。: 確認してください。
- name: announcement
  category: context
  opens: true
  pattern: ((ちょっと|少し)?質問(があります|です)|(良い|いい)質問ですね)~stop
  tests:
    ちょっと質問があります。なぜ遅いですか。: なぜ遅いですか。
- name: throat_clearing
  opens: true
  pattern: (えっと|ええと|あのー?|まあ|実は|ちなみに|ところで|正直なところ|正直に言うと)、
  tests:
    実は、処理が遅いです。: 処理が遅いです。
- name: repetition
  category: dedup
  opens: true
  pattern: (先ほど|前に|以前)も?(申し上げ|言い|お伝えし)ましたが、|繰り返しになりますが、
  tests:
    繰り返しになりますが、処理が遅いです。: 処理が遅いです。
- name: wrapped_request
  category: context
  pattern: (?<=[てで])((いただけ|頂け|もらえ)(ます|ません|ない)(でしょう)?か[。？?]|(いただけ|頂け)(ると|ますと|れば|たら)(幸いです|助かります|嬉しいです)。)
  replacement: ください。
  tests:
    確認していただけますでしょうか。: 確認してください。
- name: wordy_phrase
  category: structural
  replacementMap:
    することができます: できます
    することができる: できる
    することが可能です: できます
    現時点では: 現在
    といったような: などの
    させていただきます: します
    させていただきました: しました
  after: ^|~kanji|[ァ-ー、。\n]
  notAfter: (?<!~kanji)~kanji
  tests:
    変更することができます。: 変更できます。
    愛することができます。:
