"""French."""

from . import Language

TABLE = Language(
    stop="""
        le la les l un une des du de d je j me m moi mon ma mes tu te t toi ton ta tes il elle on
        lui son sa ses se s nous notre nos vous votre vos ils elles leur leurs ce c cet cette ces
        ca suis es est sommes sont etait etaient ete etre ai as a avons avez ont avait avoir peux
        peut dois doit que qu qui quoi quel quelle quels quelles quand ou comment combien pourquoi
        et mais donc si ne n pas plus tres aussi deja y en au aux dans sur sous avec sans pour par
        chez vers entre depuis
    """,
    frame="dit souviens sais actuel actuellement genre",
    answers="pourquoi:cause,raison combien:cout,prix",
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
    articles="le la les un une",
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
    projects="projet depot repo",
    concerning="dans pour sur de chez avec",
    uses="utilise utilisons prefere",
)
