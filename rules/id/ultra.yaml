- name: spare_that
  pattern: bahwa
  after: (pikir|rasa|tahu|yakin|pastikan|memastikan|melihat|berarti|menunjukkan|diketahui)
  tests:
    Pastikan bahwa tes lulus.: Pastikan tes lulus.
- name: spare_yang
  pattern: yang(?= ~adjective\b)
  after: berkas|file|data|nilai|fungsi|tes|kode|versi|tabel|masalah|cara|nama
  tests:
    Unggah berkas yang besar.: Unggah berkas besar.
    Pilih yang besar.:
- name: copula
  pattern: (adalah|merupakan)(?= \w)
  after: ini|itu|\w+nya
  tests:
    Ini adalah tes baru.: Ini tes baru.
- name: short_word
  replacementMap:
    oleh karena itu,: karena itu,
    terlebih dahulu: dulu
    bagaimana caranya: cara
    sedang mencoba untuk: mencoba
    mencoba untuk: mencoba
    ingin untuk: ingin
  tests:
    Saya sedang mencoba untuk menguji.: Saya mencoba menguji.
