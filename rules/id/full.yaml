- name: lead_in
  category: context
  opens: true
  pattern: (penting untuk (dicatat|diingat|diketahui)|ternyata|yang terjadi adalah|sebagai informasi,)( bahwa)?(?= \w)
  tests:
    Penting untuk dicatat bahwa tes gagal.: Tes gagal.
- name: plain_verb
  category: structural
  replacementMap:
    melakukan pengujian terhadap: menguji
    melakukan pengujian: menguji
    melakukan pemeriksaan terhadap: memeriksa
    melakukan pengecekan: mengecek
    melakukan perubahan pada: mengubah
    melakukan perbaikan pada: memperbaiki
    memberikan penjelasan tentang: menjelaskan
    menurut pendapat saya: menurut saya
    memiliki kemampuan untuk: mampu
  tests:
    Kami melakukan pengujian terhadap modul.: Kami menguji modul.
- name: intensifier
  pattern: ((benar-benar|sangat|sungguh|amat) )+(?=\w)|banget
  notAfter: ~negation( \w+)?
  notBefore: sedikit|tinggi|rendah|mungkin|~negation
  tests:
    Ini benar-benar sangat lambat.: Ini lambat.
    Ini tidak sangat lambat.:
- name: doubled_words
  category: dedup
  replacementMap:
    agar supaya: agar
    adalah merupakan: adalah
    demi untuk: demi
    sejak dari: sejak
    dan juga: dan
    seperti misalnya: seperti
  tests:
    Uji ini dan juga itu.: Uji ini dan itu.
- name: classifier
  category: terse
  pattern: (sebuah|suatu)(?= \w)
  notAfter: hanya|cuma|tepat|minimal|maksimal|pada
  notBefore: saja|pun|hari|saat|ketika
  tests:
    Buat sebuah tes.: Buat tes.
