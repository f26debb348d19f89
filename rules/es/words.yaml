negation: no, nunca, jamás, ni, sin, tampoco, nada
opener: el, la, los, las, un, una, no, es, hay, tengo, necesito, quiero, este, esta, esto, revisa, revisar, añade, corrige,
  escribe, explica, crea, \w{3}\w*(ar|er|ir)(me|lo|la)
request: revisar, añadir, agregar, corregir, arreglar, escribir, explicar, crear, comprobar, verificar, cambiar, actualizar,
  ayudar, mirar, ejecutar, mostrar
noun: \w+(ción|ciones|sión|siones|dad|dades|mientos), base, bases, caché, archivos, ficheros, datos, errores, cambios, tablas?,
  páginas?, líneas?, carpetas?, ramas?, usuarios, resultados, variables?, clases?, rutas?, respuestas?, tests, memoria
not_a_noun: que, cual, cuales, de, del, más, menos, mismo, único, otro, otra, poco, par, vez, solo, sola, tanto, millón, día,
  minuto, segundo, hora, semana, mes, año, dos, tres, \d+
