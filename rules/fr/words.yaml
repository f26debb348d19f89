negation: pas, jamais, plus, rien, sans, ni, guère
opener: le, la, les, un, une, je, j'ai, il, nous, on, ce, c'est, l'\w+, vérifie, ajoute, corrige, écris, explique, crée, ~request
request: vérifier, ajouter, corriger, écrire, expliquer, créer, regarder, modifier, relire, lancer, montrer
noun: \w+(tion|sion|ité|ités), fichiers?, serveurs?, bases? de, codes?, dossiers?, données, erreurs, tests?, scripts?, pages?, lignes?,
  requêtes?, problèmes?, modules?, résultats?, variables?, méthodes?, tables?, projets?, paramètres?, cache (est|de|du)
not_a_noun: de, des, du, peu, seul, seule, autre, fois, par, à, et, ou, jour, mois, an, minute, heure, seconde, semaine, million,
  plus, moins, même, deux, trois, \d+
