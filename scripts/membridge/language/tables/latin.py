"""The languages in Latin script, but for English. A text that may be in one is tried in all."""

from . import Language

GERMAN = Language(
    stop="""
        der die das den dem des ein eine einen einem einer eines ich mich mir mein meine meinen
        meinem meiner du dich dir dein deine er ihn ihm sein seine seinen seiner sie ihr ihre ihren
        ihrer es wir uns unser unsere unseren unserem unserer euch man sich dies diese dieser
        dieses diesen bin bist ist sind war waren gewesen habe hast hat haben hatte hatten werde
        wird werden wurde wurden kann kannst konnen konnte muss mussen soll sollte will wollen darf
        was wer wen wem wessen wann wo wohin woher warum wieso weshalb wie welche welcher welches
        welchen welchem wieviel viel viele und oder aber denn dass ob wenn weil als auch noch schon
        nur sehr so doch mal ja nein nicht kein keine keinen in im ins an am auf aus bei beim mit
        nach von vom vor zu zum zur fur uber unter um durch gegen ohne bis seit da dort hier gibt
        etwas bitte
    """,
    frame="eigentlich nochmal gesagt erinnern aktuell weisst",
    everyday="""
        hallo guten morgen abend nacht tag danke dank vielen tschuss gut super prima toll klar
        genau okay leider entschuldigung gerade jetzt heute immer wieder gleich machen gehen geht
        kommen sagen sehen wissen brauchen mochte denken glauben finden geben nehmen helfen
        schreiben frage zeit sache neu alt gross klein einfach wirklich alles arbeit
    """,
    questions="was wie warum wieso wer wo wann welche welcher welches ist sind",
    agenda="was etwas steht ansteht termin termine plan plane geplant kalender fallig",
    changes="jetzt nun stattdessen verschoben gewechselt geandert ersetzt abgesagt umgezogen",
    doings="""
        gemacht getan machen passiert los besprochen gearbeitet vor zusammenfassung
    """,
    upcoming="steht_an ansteht demnachst",
    steering="weiter weitermachen mach los passt",
    lasting="""
        ab_jetzt ab_sofort von_nun_an kunftig zukunftig in_zukunft merk_dir merke_dir entschieden
        beschlossen doch_gesagt nicht_mehr nie_wieder
    """,
    orders="immer nie niemals",
    tastes="""
        bevorzuge bevorzugen lieber hasse vermeide allergisch allergie vegan vegetarier vegetarierin
    """,
    enjoys="mag mogen esse essen trinke trinken trage vertrage",
    own="ich mich mir mein meine meinen meinem meiner wir uns unser unsere",
    negations="nicht kein keine keinen nie niemals ohne",
    endings="ungen ung ern est ten en em er es et te st e n s t",
    letters="äöüß",
    capital_nouns=True,
    compounds=True,
    months="""
        januar,jan,janner februar,feb marz,maerz april,apr mai juni juli august,aug
        september,sep,sept oktober,okt november,nov dezember,dez
    """,
    weekdays="montag dienstag mittwoch donnerstag freitag samstag,sonnabend sonntag",
    near_days="vorgestern gestern heute,heute_morgen morgen ubermorgen",
    steps="""
        letzte,letzten,letztes,letzter,vergangene,vergangenen diese,diesen,dieses,dieser,diesem
        nachste,nachsten,nachstes,nachster,kommende,kommenden
    """,
    units="""
        tag,tage,tagen woche,wochen wochenende monat,monate,monaten,monats jahr,jahre,jahren,jahres
    """,
    counts="einem,einer zwei drei vier funf sechs sieben acht neun zehn",
    ago="vor",
    hence="in",
    end="ende",
    every="jeden jede jedes guten",
    through="bis",
    news="nachrichten news schlagzeilen wetter",
    deadlines="bis fallig frist spatestens",
    moves="verschoben verlegt verlangert",
    prepositions="am im seit bis ab vom zum",
    links="der des den",
    past="war waren hatte hatten wurde wurden seit geboren",
    future="wird werden ist sind bis ab zum fur soll muss kommt steht fallig",
    repeats="jeden jede jedes alle",
    routines="wochentlich monatlich montags dienstags mittwochs donnerstags freitags",
    yearly="geburtstag hochzeitstag jahrestag geboren geburtsdatum jedes_jahr jahrlich",
    until="bis",
    uses="nutzen nutzt verwenden verwendet benutzen bevorzugt",
)

SPANISH = Language(
    stop="""
        el la los las lo un una unos unas yo me mi mis tu te tus ella le les su sus se nos nosotros
        nuestro nuestra nuestros nuestras ellos este esta esto estos estas ese esa eso soy es son
        era eran fue fueron ser estoy estan estaba estar he ha han hemos habia hay tengo tiene
        tienen tenemos tenia puedo puede que quien quienes cual cuales cuando donde como cuanto
        cuanta cuantos cuantas por porque para y e o u pero si no ni ya muy mas tambien de del a al
        en con sin sobre entre hasta desde hacia algo aqui algun alguna algunos algunas tan
    """,
    frame="dijo dije recuerdas sabes actual actualmente tipo paso",
    everyday="""
        hola buenos buenas dias tardes noches gracias adios vale bien bueno genial perfecto claro
        perdon favor ahora hoy siempre luego tal hacer ir voy decir ver saber querer quiero
        necesito creo dar poner ayudar escribir cosa tiempo vez nuevo grande poco mucho todo nada
        trabajo
    """,
    questions="que como por quien donde cuando cual cuanto cuantos es",
    agenda="que algo planes agenda citas pendiente toca",
    changes="ahora ya cambio cambiado mudo cancelado cancelada aplazado aplazada",
    doings="hice hicimos hizo hacer paso hablamos tengo tenemos resumen",
    upcoming="proximamente",
    steering="continua sigue adelante dale",
    lasting="""
        de_ahora_en_adelante a_partir_de_ahora en_el_futuro recuerda_que hemos_decidido decidimos
        te_dije prefiero odio evito no_me_gusta no_me_gustan soy_alergico soy_alergica ya_no_como
    """,
    orders="siempre nunca jamas",
    own="yo me mi mis nos nuestro nuestra tengo tenemos",
    negations="no nunca sin ni jamas",
    endings="""
        aciones acion amente ieron iendo aron ando amos emos imos aban ados adas idos idas aba ado
        ada ido ida ar er ir an en as es os io a e o s
    """,
    letters="ñ¿¡",
    months="""
        enero,ene febrero,feb marzo abril,abr mayo junio julio agosto septiembre,setiembre,sept
        octubre,oct noviembre,nov diciembre,dic
    """,
    weekdays="lunes martes miercoles jueves viernes sabado domingo",
    near_days="anteayer,antier ayer,anoche hoy,esta_manana,esta_noche manana pasado_manana",
    steps="pasado,pasada,ultimo,ultima este,esta proximo,proxima,que_viene",
    units="dia,dias semana,semanas fin_de_semana mes,meses ano,anos",
    counts="un,una dos tres cuatro cinco seis siete ocho nueve diez",
    ago="hace",
    hence="en dentro_de",
    end="fin final finales",
    edges="principios mediados",
    every="cada los la",
    through="al hasta",
    news="noticias titulares pronostico clima",
    deadlines="antes vence plazo",
    moves="aplazado aplazada movido movida cambiado cambiada",
    prepositions="el en desde hasta para",
    links="de del",
    past="fue fueron era estuvo tuvo hubo desde nacio",
    future="sera es son hasta para va vence toca viene",
    repeats="cada todos todas",
    yearly="cumpleanos cumple aniversario nacio cada_ano todos_los_anos",
    until="hasta",
    uses="usa usamos uso prefiere",
)

FRENCH = Language(
    stop="""
        le la les l un une des du de d je j me m moi mon ma mes tu te t toi ton ta tes il elle on
        lui son sa ses se s nous notre nos vous votre vos ils elles leur leurs ce c cet cette ces
        ca suis es est sommes sont etait etaient ete etre ai as a avons avez ont avait avoir peux
        peut dois doit que qu qui quoi quel quelle quels quelles quand ou comment combien pourquoi
        et mais donc si ne n pas plus tres aussi deja y en au aux dans sur sous avec sans pour par
        chez vers entre depuis
    """,
    frame="dit souviens sais actuel actuellement genre",
    everyday="""
        bonjour bonsoir salut merci beaucoup revoir accord bien bon bonne super parfait pardon
        desole plait oui non maintenant aujourd hui toujours encore faire fait aller vais va dire
        voir savoir vouloir veux besoin pense donner prendre mettre aider ecrire chose temps fois
        nouveau grand petit peu tout rien travail
    """,
    questions="qu que quel quelle quels comment pourquoi qui ou quand combien est",
    agenda="qu que quoi prevu programme agenda planning rendez",
    changes="maintenant desormais change remplace annule annulee reporte reportee demenage",
    doings="fait faire passe parle ai avons resume",
    upcoming="a_venir",
    steering="continue continuez vas y allez",
    lasting="""
        desormais dorenavant a_partir_de_maintenant a_l_avenir souviens_toi avons_decide ai_decide
    """,
    orders="toujours jamais",
    tastes="prefere preferons deteste evite allergique vegetarien vegetarienne",
    enjoys="aime mange bois supporte",
    own="je j me moi mon ma mes nous notre nos",
    negations="pas jamais sans aucun aucune ni",
    endings="""
        issement ations ation ements ement aient euses euse ions ees ais ait ant ent ons aux ee es
        er ez ir re al e s x
    """,
    letters="èêùœîû",
    months="""
        janvier,janv fevrier,fevr mars avril,avr mai juin juillet,juil aout septembre,sept
        octobre,oct novembre,nov decembre,dec
    """,
    weekdays="lundi mardi mercredi jeudi vendredi samedi dimanche",
    near_days="avant-hier hier aujourd_hui,ce_soir,ce_matin demain apres-demain",
    steps="dernier,derniere,passe,passee ce,cette prochain,prochaine",
    units="jour,jours semaine,semaines week-end,weekend mois an,ans,annee,annees",
    counts="un,une deux trois quatre cinq six sept huit neuf dix",
    ago="il_y_a",
    hence="dans",
    end="fin",
    every="chaque les",
    through="au",
    news="actualites actus meteo",
    deadlines="avant echeance",
    moves="reporte reportee deplace deplacee decale decalee",
    prepositions="le en depuis au pour avant",
    links="de du la",
    past="etait etaient ete avait eu depuis",
    future="sera est sont pour avant va doit prevu prevue",
    repeats="chaque",
    routines="tous_les toutes_les sur_deux",
    yearly="anniversaire chaque_annee tous_les_ans",
    until="jusqu",
    uses="utilise utilisons prefere",
)

PORTUGUESE = Language(
    stop="""
        o a os as um uma uns umas eu me mim meu minha meus minhas tu te voce ele ela lhe seu sua
        seus suas se nos nosso nossa nossos nossas eles elas este esta isto esse essa isso sou e
        sao era eram foi foram ser estou estao estava estar tenho tem temos tinha ha posso pode que
        quem qual quais quando onde como quanto quanta quantos quantas por porque para pra ou mas
        nao nem ja muito mais tambem de do da dos das em no na nas ao aos pelo pela com sem sobre
        entre ate desde algo aqui
    """,
    frame="disse lembra sabe atual atualmente tipo",
    everyday="""
        ola oi bom boa dia tarde noite obrigado obrigada tchau bem otimo perfeito claro desculpa
        favor sim agora hoje sempre depois tudo fazer ir vou dizer ver saber querer quero preciso
        acho dar ajudar escrever coisa tempo vez novo grande pouco nada trabalho
    """,
    questions="que qual quais como por porque quem onde quando quanto quantos",
    agenda="que algo planos agenda compromissos marcado",
    changes="agora mudou trocou alterado cancelado cancelada adiado adiada",
    doings="fiz fizemos fez fazer aconteceu falamos tenho temos resumo",
    upcoming="proximos_compromissos",
    steering="continua continue segue prossiga",
    lasting="""
        de_agora_em_diante a_partir_de_agora daqui_em_diante lembre_se decidimos ja_disse prefiro
        odeio evito nao_gosto sou_alergico sou_alergica nao_como
    """,
    orders="sempre nunca jamais",
    own="eu me mim meu minha meus minhas nosso nossa tenho temos",
    negations="nao nunca sem nem jamais",
    endings="""
        amente acoes acao aram eram iram ando endo amos emos ados adas idos idas ava ado ada ido
        ida oes ao ar er ir am em ou eu iu as es os is a e o s l
    """,
    letters="ãõ",
    months="""
        janeiro,jan fevereiro,fev marco abril,abr maio junho julho agosto setembro outubro
        novembro,nov dezembro,dez
    """,
    weekdays="""
        segunda-feira,segunda terca-feira,terca quarta-feira,quarta quinta-feira,quinta
        sexta-feira,sexta sabado domingo
    """,
    near_days="anteontem ontem hoje amanha depois_de_amanha",
    steps="passado,passada,ultimo,ultima este,esta,neste,nesta proximo,proxima,que_vem",
    units="dia,dias semana,semanas fim_de_semana mes,meses ano,anos",
    counts="um,uma dois,duas tres quatro cinco seis sete oito nove dez",
    ago="ha atras",
    hence="em daqui_a dentro_de",
    end="fim final",
    every="cada toda todo",
    through="a ate",
    news="noticias manchetes previsao",
    deadlines="ate antes vence prazo",
    moves="adiado adiada mudou",
    prepositions="em no na desde ate para",
    links="de do da",
    past="foi foram era esteve teve desde nasceu",
    future="sera sao ate para vai vence marcado marcada",
    repeats="cada todo toda todos todas",
    yearly="aniversario nasceu todo_ano todos_os_anos",
    until="ate",
    uses="usa usamos uso prefere",
)

TURKISH = Language(
    stop="""
        bir bu su o ben benim biz bizim sen senin ve veya ama ile icin gibi mi mu de da ne nedir
        neden nasil nerede kim kac hangi kadar zaman var yok cok daha
    """,
    everyday="merhaba selam tesekkurler tamam evet hayir iyi guzel lutfen simdi bugun",
    own="ben benim biz bizim",
    negations="degil yok hic",
    endings="""
        larindan lerinden larini lerini larin lerin sini sunu lari leri lar ler nin nun dan den tan
        ten si su yi yu in un da de ta te i u
    """,
    letters="ığşİ",
    months="ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik",
    weekdays="pazartesi sali carsamba persembe cuma cumartesi pazar",
    near_days="evvelsi_gun dun bugun yarin obur_gun",
    yearly="dogum",
)
