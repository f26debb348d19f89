- name: prune_particle
  score: 0.1
  pattern: sih|dong|deh|nih|(sebuah|bahwa)(?= \w)
  notAfter: hanya|cuma|tepat|minimal|maksimal
  notBefore: saja|pun
  tests:
    Buat sebuah tes.: Buat tes.
- name: prune_adverb
  score: 0.2
  pattern: (sangat|sungguh|memang|tentunya)(?= \w)
  notAfter: ~negation( \w+)?
  notBefore: sedikit|tinggi|rendah|mungkin|~negation
  tests:
    Ini sangat lambat.: Ini lambat.
