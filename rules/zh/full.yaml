- name: lead_in
  category: context
  opens: true
  pattern: (值得注意的是|需要注意的是|值得一提的是|众所周知|总的来说|简单来说)，
  tests:
    值得注意的是，测试失败了。: 测试失败了。
- name: light_verb
  category: structural
  pattern: (进行|加以|予以)(?=~action)
  notAfter: 正在|在|续|的
  tests:
    对缓存进行测试。: 对缓存测试。
    测试正在进行。:
- name: briefly
  pattern: 一下(?!子)
  after: ~action
  tests:
    检查一下日志。: 检查日志。
    点一下按钮。:
- name: intensifier
  pattern: (真的|非常|实在是|极其)+(?=麻烦|慢|快|重要|奇怪|复杂|简单|困难|有用|好|大|小|长)
  notAfter: "[不没是认天][^，。]{0,2}"
  tests:
    程序真的非常慢。: 程序慢。
    程序不是非常慢。:
- name: doubled_words
  category: dedup
  replacementMap:
    首先第一步: 第一步
    然后接着: 然后
    并且还: 并且
    目前现在: 目前
    涉及到: 涉及
  tests:
    编译，然后接着测试。: 编译，然后测试。
