negation: tidak, tak, bukan, jangan, belum, tanpa, nggak, gak, kurang
opener: saya, aku, kami, kita, ini, itu, ada, apa, periksa, perbaiki, tambahkan, buat, tulis, jelaskan, jalankan, aplikasi, tes
adjective: besar, kecil, baru, lama, lambat, cepat, kosong, salah, benar, rusak, sederhana, panjang, pendek
