- name: greeting
  opens: true
  pattern: (halo|hai|permisi|selamat (pagi|siang|sore|malam))( semua| semuanya| kak| lagi)?~pause
  notBefore: ", dunia"
  tests:
    Halo! Tes ini gagal.: Tes ini gagal.
- name: well_wishing
  opens: true
  pattern: (semoga (kabarmu baik|harimu menyenangkan|(ini )?(membantu|bermanfaat))|salam( hangat| hormat)?)~stop|apa kabar\?
  tests:
    Semoga kabarmu baik. Tes ini gagal.: Tes ini gagal.
- name: thanks
  opens: true
  pattern: (terima ?kasih|makasih)( banyak| sebelumnya| ya| atas (bantuan|waktu|jawaban|perhatian)(nya|mu))*~pause
  tests:
    Tes gagal. Terima kasih banyak sebelumnya!: Tes gagal.
- name: apology
  opens: true
  pattern: (mohon )?maaf (mengganggu|merepotkan|atas kebingungannya)( lagi| waktunya)?~pause
  tests:
    Maaf mengganggu, tes ini gagal.: Tes ini gagal.
- name: announcement
  category: context
  opens: true
  pattern: (saya (punya|ada) pertanyaan( singkat)?|saya (mau|ingin) (ber)?tanya|pertanyaan (yang )?bagus)~pause
  tests:
    Saya mau tanya, apa ini?: Apa ini?
- name: throat_clearing
  opens: true
  pattern: (jadi )?(sebenarnya|sejujurnya|pada dasarnya),?|(jadi begini|begini|nah|oh ya|ngomong-ngomong),
  tests:
    Jadi sebenarnya tes ini gagal.: Tes ini gagal.
- name: repetition
  category: dedup
  opens: true
  pattern: seperti (yang )?(sudah |telah )?(saya )?(sebutkan|katakan|bilang|jelaskan|disebutkan)( sebelumnya| tadi)?,
  tests:
    Seperti yang saya sebutkan sebelumnya, tes gagal.: Tes gagal.
- name: please
  opens: true
  pattern: (saya (mau|ingin) minta tolong( untuk)?|(bisa|boleh) (minta )?tolong|tolong|mohon( untuk)?|silakan|kalau tidak keberatan,)(?= \w)
  notBefore: saya|aku|kami|maaf|bantuan\w*
  tests:
    Tolong periksa berkas ini.: Periksa berkas ini.
    Tolong saya.:
- name: particle
  pattern: (sih|dong|deh|nih|lho|loh)|(?<=[\w,] )ya~stop
  notAfter: jawab\w*|atau|pilih|ketik|bilang|adalah
  tests:
    Ini lambat sih.: Ini lambat.
    Jawab ya.:
- name: wordy_phrase
  category: structural
  replacementMap:
    dengan tujuan untuk: untuk
    disebabkan oleh karena: karena
    dikarenakan oleh: karena
    dikarenakan: karena
    pada saat ini: saat ini
    sehubungan dengan: terkait
  tests:
    Kami menguji dengan tujuan untuk belajar.: Kami menguji untuk belajar.
