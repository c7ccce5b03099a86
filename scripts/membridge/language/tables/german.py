"""German."""

from . import Language

TABLE = Language(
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
    answers="warum,wieso,weshalb,woran:grund,ursache wieviel,wie_viel:kosten,preis",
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
    articles="der die das den dem des ein eine einen einem einer",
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
    projects="projekt repo repository",
    concerning="in fur bei von uber mit",
    uses="nutzen nutzt verwenden verwendet benutzen bevorzugt",
)
