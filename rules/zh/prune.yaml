- name: prune_particle
  score: 0.1
  pattern: "[啊呀哦啦](?=[。！，])|(?<=检查|确认|修改|解释|分析|测试|查看)一下(?!子)"
  after: '[\u4e00-\u9fff]{2}'
  tests:
    检查一下日志。: 检查日志。
- name: prune_adverb
  score: 0.2
  pattern: (真的|非常|确实)(?=麻烦|慢|快|重要|奇怪|复杂|简单|困难|有用)
  notAfter: "[不没是认天][^，。]{0,2}"
  tests:
    程序非常慢。: 程序慢。
