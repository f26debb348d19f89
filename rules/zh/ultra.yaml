- name: final_particle
  pattern: "[啊呀哦啦嘛](?=[。！，])"
  after: '[\u4e00-\u9fff]{2}'
  notAfter: 干
  tests:
    程序很慢啊。: 程序很慢。
- name: spare_de
  pattern: 的(?=原因|问题|功能|方法|配置|文件|版本|代码|内容)
  after: 主要|重要|基本|具体|相关|常见|默认|当前|现有|最新
  tests:
    主要的原因是内存。: 主要原因是内存。
- name: short_word
  replacementMap:
    就会: 会
  notAfter: 成|不|迁|早|而
  notBefore: 是|议|计|了|到
  tests:
    上传文件，程序就会崩溃。: 上传文件，程序会崩溃。
