"""Portuguese."""

from . import Language

TABLE = Language(
    stop="""
        o a os as um uma uns umas eu me mim meu minha meus minhas tu te voce ele ela lhe seu sua
        seus suas se nos nosso nossa nossos nossas eles elas este esta isto esse essa isso sou e
        sao era eram foi foram ser estou estao estava estar tenho tem temos tinha ha posso pode que
        quem qual quais quando onde como quanto quanta quantos quantas por porque para pra ou mas
        nao nem ja muito mais tambem de do da dos das em no na nas ao aos pelo pela com sem sobre
        entre ate desde algo aqui
    """,
    frame="disse lembra sabe atual atualmente tipo",
    answers="por_que,porque:causa,motivo quanto:custo,preco",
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
    articles="o a os as um uma",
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
    projects="projeto repositorio repo",
    concerning="em para sobre de com",
    uses="usa usamos uso prefere",
)
