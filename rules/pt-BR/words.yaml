negation: não, nunca, jamais, nem, sem, nada
opener: o, a, os, as, um, uma, eu, isso, este, esse, tenho, preciso, quero, verifique, adicione, corrija, escreva, crie, ~request
request: verificar, revisar, adicionar, corrigir, escrever, explicar, criar, mudar, atualizar, olhar, executar, mostrar
before_a_pronoun: ~negation, que, se, já, eu, você, ele, ela, nós, eles, quem, quando, também, ainda, sempre
not_a_noun: que, qual, quais, de, do, da, dos, das, mais, menos, mesmo, único, outro, outra, pouco, par, vez, só, milhão, dia,
  minuto, segundo, hora, semana, mês, ano, dois, duas, três, \d+, e, ou, por, em, a, é, quanto
