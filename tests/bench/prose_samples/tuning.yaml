# Chatty messages, model-written. The packs are tuned on these.
en:
  - >-
    Hi there! I hope you're doing well. I was wondering if you could please help me with a problem that I have been
    having with the login page. Basically, what happens is that when a user clicks on the submit button, the page just
    sort of hangs for a really long time, and then it eventually shows a timeout error. I have already tried to clear
    the cache, but unfortunately that did not seem to make any difference at all. Thank you so much in advance!
  - >-
    Okay, so I think that the issue is actually in the way that we are handling the database connections. It seems like
    we are opening a new connection for each and every request, which is obviously not very efficient. Could you please
    take a look at `db/pool.py` and let me know what you think? Please do not change the public API, because there are
    a lot of other services that are depending on it.
  - >-
    Sorry to bother you again, but I have a quick question. I would really like to add a dark mode to the settings
    page, and I'm not entirely sure what the best way to do that would be. At the moment we are making use of plain
    CSS files. It would be great if you could give me a brief explanation of the different options that are available,
    as well as the pros and cons of each one. Any help would be greatly appreciated.
  - >-
    Thanks a lot, that was really helpful! Now I would like you to go ahead and write some unit tests for the new
    function. Please make sure that you cover the case where the input is empty, and also the case where the list has
    more than 100 items. By the way, it is important to note that we are using pytest in this project. Let me know if
    you have any questions.
  - >-
    Hey, so I've been trying to figure out why the build is failing for the last couple of hours, and to be honest I'm
    kind of stuck. As far as I can tell, the problem is that the Docker image is not able to find the config file, due
    to the fact that it is located in a different directory. Would you mind having a look at the Dockerfile when you
    get a chance? I really appreciate your help.
  - role: assistant
    text: >-
      Great question! I'd be happy to help you with that. The reason why the query is so slow is that the database has to
      scan the entire table in order to find the matching rows. In other words, there is no index on the column that you
      are filtering on. What you need to do is create an index on `orders.customer_id`. It's worth noting that this will
      make the writes a little bit slower. I hope this helps! Let me know if you have any other questions.
  - >-
    Good morning! I just wanted to follow up on the conversation that we had yesterday with regard to the migration.
    As I mentioned earlier, we need to make a decision about whether or not we are going to keep the old tables. In my
    opinion, it would probably be a good idea to keep them for the time being, just in case something goes wrong. Can
    you please put together a short summary of the risks for me? Thanks again for all of your help.
  - >-
    So basically, what I'm trying to do is to build a small script that goes through all of the files in a folder and
    renames them on the basis of the date that they were created. I am fairly new to Python, so I would really
    appreciate it if you could explain each of the steps. Also, please keep in mind that the script should never
    overwrite an existing file. Thanks so much, and have a great day!
de:
  - >-
    Hallo zusammen! Ich hoffe, es geht dir gut. Ich wollte mal fragen, ob du mir bei einem Problem helfen kannst. Also,
    die Anwendung stürzt eigentlich jedes Mal ab, wenn ich eine Datei hochlade, und das ist wirklich sehr ärgerlich.
    Kannst du bitte mal die Konfiguration in `app.yaml` prüfen? Bitte lösche die Datenbank nicht. Vielen Dank im Voraus!
  - >-
    Entschuldige die Störung, aber ich habe eine kurze Frage. Wie gesagt, der Server ist zum jetzigen Zeitpunkt nicht in
    der Lage, mehr als 100 Anfragen zu verarbeiten. Ich bin der Meinung, dass wir einen Cache brauchen. Ehrlich gesagt
    habe ich das auch schon mal versucht. Danke für deine Hilfe!
es:
  - >-
    ¡Hola! Espero que estés bien. Me preguntaba si podrías revisar el archivo de configuración, por favor. Básicamente,
    lo que pasa es que la aplicación se cierra cuando subo un archivo, y la verdad es que es realmente muy molesto. No
    borres la base de datos. ¡Muchas gracias de antemano!
  - >-
    Perdona la molestia, pero tengo una pregunta rápida. Como te comenté antes, en este momento el servidor no es capaz
    de procesar más de 100 peticiones debido al hecho de que la caché está desactivada. Me gustaría que añadieras un
    índice con el fin de acelerar la consulta. Gracias por tu ayuda.
fr:
  - >-
    Bonjour ! J'espère que tu vas bien. Est-ce que tu peux vérifier le fichier de configuration, s'il te plaît ? En fait,
    l'application plante quand j'envoie un fichier, et c'est vraiment très pénible. Ne supprime pas la base de données.
    Merci beaucoup d'avance !
  - >-
    Désolé de te déranger, mais j'ai une petite question. Comme je l'ai dit plus tôt, à l'heure actuelle le serveur n'est
    pas en mesure de traiter plus de 100 requêtes en raison du fait que le cache est désactivé. Il est important de noter
    que nous utilisons un index afin de réduire la latence. Merci pour ton aide.
id:
  - >-
    Halo! Semoga kabarmu baik. Saya mau minta tolong untuk memeriksa berkas konfigurasi ini ya. Jadi sebenarnya aplikasi
    ini selalu berhenti ketika saya mengunggah sebuah berkas yang besar, dan itu benar-benar sangat mengganggu sih.
    Tolong jangan hapus basis data. Terima kasih banyak sebelumnya!
  - >-
    Maaf mengganggu, saya punya pertanyaan singkat. Seperti yang saya sebutkan sebelumnya, pada saat ini server tidak
    dapat memproses lebih dari 100 permintaan. Perlu diketahui bahwa kami sedang melakukan pengujian dengan tujuan untuk
    mencari penyebabnya. Terima kasih atas bantuannya.
ja:
  - こんにちは。いつもお世話になっております。お忙しいところ恐れ入りますが、設定ファイルを確認していただけますでしょうか。実は、ファイルを送信すると、アプリが本当によく停止してしまいます。データベースは削除しないでください。どうぞよろしくお願いいたします。
  - すみません、ちょっと質問があります。先ほども申し上げましたが、現時点では100件以上の処理を行うことができません。原因はキャッシュの設定だと思います。昨日、ログの確認を行いました。修正していただけると助かります。ありがとうございます。
pt-BR:
  - >-
    Olá! Espero que você esteja bem. Você poderia verificar o arquivo de configuração, por favor? Basicamente, o que
    acontece é que o aplicativo trava quando eu envio um arquivo, e na verdade isso é realmente muito chato. Não apague o
    banco de dados. Muito obrigado desde já!
  - >-
    Desculpe incomodar, mas tenho uma pergunta rápida. Como eu disse antes, neste momento o servidor não é capaz de
    processar mais de 100 requisições devido ao fato de que o cache está desativado. Eu gostaria que você criasse um
    índice com o objetivo de acelerar a consulta. Obrigado pela ajuda.
zh:
  - 你好！不好意思打扰一下，我想请你帮我看一下这个配置文件。其实呢，每次上传文件的时候，程序就会崩溃，真的非常麻烦。请不要删除数据库。非常感谢你的帮助！
  - 您好，我有一个小问题。正如我之前提到的，目前服务器无法处理超过100个请求。需要注意的是，我们正在对缓存进行测试，主要的原因是内存太小了。麻烦你帮忙检查一下日志吧。谢谢！
