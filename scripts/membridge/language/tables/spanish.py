"""Spanish."""

from . import Language

TABLE = Language(
    stop="""
        el la los las lo un una unos unas yo me mi mis tu te tus ella le les su sus se nos nosotros
        nuestro nuestra nuestros nuestras ellos este esta esto estos estas ese esa eso soy es son
        era eran fue fueron ser estoy estan estaba estar he ha han hemos habia hay tengo tiene
        tienen tenemos tenia puedo puede que quien quienes cual cuales cuando donde como cuanto
        cuanta cuantos cuantas por porque para y e o u pero si no ni ya muy mas tambien de del a al
        en con sin sobre entre hasta desde hacia algo aqui algun alguna algunos algunas tan
    """,
    frame="dijo dije recuerdas sabes actual actualmente tipo paso",
    answers="por_que:causa,motivo cuanto:coste,precio",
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
    articles="el la los las un una",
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
    projects="proyecto repositorio repo",
    concerning="en para sobre de con",
    uses="usa usamos uso prefiere",
)
