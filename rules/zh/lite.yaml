- name: greeting
  opens: true
  pattern: (你好|您好|大家好|嗨|哈喽|早上好|下午好|晚上好)[啊呀]?~pause
  notBefore: ，世界
  tests:
    你好！测试失败了。: 测试失败了。
- name: thanks
  opens: true
  pattern: (非常|十分|万分|再次|提前|先)?(感谢|谢谢|多谢)([你您]的?(帮助|回复|解答|时间|耐心)?)?[了啦]?~pause|(不胜感激|辛苦了)~stop
  tests:
    测试失败了。非常感谢你的帮助！: 测试失败了。
    感谢页面打不开。:
- name: well_wishing
  opens: true
  pattern: (希望(这|以上内容)?(对[你您]有所?帮助|能帮到[你您])|祝[你您]?(好|工作顺利|周末愉快))~stop
  tests:
    加索引。希望对你有帮助！: 加索引。
- name: apology
  opens: true
  pattern: ((不好意思|抱歉)，?(打扰一下|打扰了)?|打扰一下|打扰了|如果方便的话)~pause
  tests:
    不好意思打扰一下，测试失败了。: 测试失败了。
- name: announcement
  category: context
  opens: true
  pattern: (我有一?个小?问题|我想请?问一下|想请教一下|好问题)~pause|请问
  tests:
    我想问一下，为什么失败？: 为什么失败？
- name: throat_clearing
  opens: true
  pattern: (其实呢|其实|说实话|老实说|事实上|顺便说一下|是这样的|那个|嗯+)，
  tests:
    说实话，测试失败了。: 测试失败了。
- name: repetition
  category: dedup
  opens: true
  pattern: (正如|就像)我?(刚才|前面|上面|之前)所?(提到|说)的(那样)?，|如前所述，
  tests:
    正如我刚才提到的，测试失败了。: 测试失败了。
# 请 is also half of 请求, 申请 and 邀请, so it goes only at the start of a clause and before a known verb.
- name: please
  pattern: (我想请[你您]|请[你您]?|麻烦[你您]?)(帮我|帮忙)?(?=~action|不要|把|先)|(帮我|帮忙)(?=~action)
  after: ^|[，。！？\n]
  tests:
    请帮我检查配置。: 检查配置。
    请求失败了，申请删除。:
- name: wordy_phrase
  category: structural
  replacementMap:
    在目前这个阶段: 目前
    在这种情况下: 此时
    到目前为止: 至今
    与此同时: 同时
    换句话说: 即
    也就是说: 即
  tests:
    到目前为止测试正常。: 至今测试正常。
