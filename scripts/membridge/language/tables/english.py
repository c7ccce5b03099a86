"""English. Its word forms are in `words.py`."""

from . import Language

ENGLISH = Language(
    stop="""
        a an the this that these those some any each every all both either neither other another
        such i me my mine myself we us our ours ourselves you your yours yourself he him his
        himself she her hers herself it its itself they them their theirs themselves am is are was
        were be been being do does did doing done have has had having will would shall should can
        could may might must what which who whom whose when where why how whether and or but nor so
        yet if then than because as while although though of in on at to for from by with without
        about into onto over under up down out off through during before after between among
        against since until upon within toward towards around not no yes also too very just only
        ever again there here much many more most s t d m ll re ve don doesn didn isn aren wasn
        weren haven hasn hadn wouldn couldn shouldn anything something anyone someone please
    """,
    frame="""
        kind kinds type types sort likely mention mentioned mentions say said tell told remember
        remind recall know happen happened current currently latest recent recently
        everything times
    """,
    everyday="""
        hi hello hey hiya morning evening afternoon night bye goodbye thanks thank thx cheers ok
        okay yeah yep yup nope sure sorry bother oh ah ugh wow lol haha hmm right well anyway
        actually basically honestly really quite pretty maybe probably perhaps still already always
        never sometimes often usually soon later now today tonight once twice almost enough even
        else rather instead though cant won wont im ive id gonna good great nice fine bad best
        better worse worst lovely perfect awesome amazing brilliant cool excellent wonderful
        terrible awful happy glad funny big small little long short high low old new first last
        next early late easy hard quick fast slow simple whole full half same different real wrong
        true able ready free busy important possible usual main few lot lots bit one two three four
        five ten get go come make take give put keep let want need like love think know see look
        find feel seem mean try use help ask tell say talk speak write read send show start stop
        finish end turn run work call check leave bring set move hold wait hear listen happen hope
        wish guess suppose wonder remember forget mind care sound explain understand believe become
        begin change open close play add pick stay follow sort draft suggest thing stuff way time
        day week month year minute hour moment people person guy someone everyone everything
        nothing somewhere anywhere idea question answer problem reason point part place kind type
        job fact word name number example difference back away along together home life world side
        rest top line case plan note message reply list
        weather decide agree choose
    """,
    names="will may don an do so",
    questions="what whats how why who where when which is are was were did does do",
    agenda="""
        what whats anything plan plans planned schedule scheduled agenda calendar diary busy free
        due appointments coming
    """,
    changes="""
        now instead longer anymore moved switched changed replaced renamed swapped cancelled
        canceled postponed rescheduled stopped dropped raised lowered reverted upgraded updated
        switch
    """,
    doings="""
        work worked working talk talked discuss discussed going got get happening summary
        summarise summarize recap notes log logged need needs
    """,
    upcoming="coming_up upcoming overdue",
    steering="""
        continue proceed ahead carry resume retry commit push merge ship lgtm approved agreed looks
        sounds lets status progress going cancel undo
    """,
    lasting="""
        from_now_on from_here_on going_forward in_future in_the_future henceforth from_today
        next_time every_time as_a_rule by_default i_told_you i_already_said i_already_told
        how_many_times remember_that remember_to keep_in_mind we_decided i_decided we_ve_decided
        i_ve_decided we_have_decided i_have_decided we_agreed let_s_go_with lets_go_with
        we_ll_go_with we_re_going_with no_longer anymore should_always should_never must_always
        must_never we_always we_never i_always i_never i_only we_only the_rule_is our_convention
    """,
    orders="""
        always never don_t_ever do_not_ever dont_ever avoid prefer only_ever only_use stop_using
    """,
    tastes="""
        prefer preference dislike hate detest despise loathe avoid refuse aversion averse allergic
        allergy intolerant intolerance vegan vegetarian phobia favourite favorite insist
    """,
    enjoys="like enjoy eat drink wear watch stand tolerate interest interested fan keen",
    requests="""
        what_s what_is what_are what_was what_were what_do what_does what_did which_is who_s who_is
        who_was where_s where_is where_are where_was where_do where_did when_s when_is when_was
        when_do when_does when_did why_is why_do why_does why_did how_is how_do how_does how_did
        how_many how_much do_you do_i do_we did_you did_i did_we can_you can_i could_you would_you
        tell_me show_me remind_me_what remind_me_where remind_me_when remind_me_how remind_me_of
    """,
    disclaimers="""
        no_record no_note no_mention no_information no_memory nothing_on nothing_about nothing_in_my
        not_sure t_have t_know t_find t_see t_recall t_remember t_told t_mentioned t_shared not_have
        not_know not_find not_see not_told not_mentioned never_told never_mentioned unable_to_find
        let_me_check let_me_search let_me_look let_me_see ll_check ll_search ll_look if_you_tell
        if_you_share once_you_tell once_you_share
    """,
    own="i me my mine we us our ours im ive",
    negations="not no never without nor neither cannot t none",
    polar="on off up down before after over under from to",
    light="like likes prefer prefers enjoy enjoys take takes drink drinks always usually really",
    months="""
        january,jan february,feb march,mar april,apr may june,jun july,jul august,aug
        september,sep,sept october,oct november,nov december,dec
    """,
    weekdays="""
        monday,mon tuesday,tues,tue wednesday,wed thursday,thurs,thu friday,fri saturday,sat
        sunday,sun
    """,
    near_days="""
        day_before_yesterday yesterday,last_night
        today,tonight,this_morning,this_afternoon,this_evening tomorrow,tmrw
        day_after_tomorrow
    """,
    steps="last,past this,coming next",
    units="day,days week,weeks weekend month,months year,years fortnight",
    counts="one,a,an two three four five six seven eight nine ten eleven twelve",
    ago="ago",
    hence="in",
    end="end",
    edges="early mid late",
    every="every each",
    habits="prefer prefers preferred usually normally typically favourite favorite",
    ordinals="first second third fourth",
    through="to until till through thru",
    dismissals="no_action no_impact nothing_to_do archived unsubscribed declined spam ignored",
    news="news digest headlines feed feeds rss weather forecast newsletters trending",
    deadlines="by due before deadline",
    moves="""
        move moved moves moving postponed rescheduled changed pushed shifted switched brought
        extended delayed slipped bumped change postpone reschedule push shift switch extend
    """,
    prepositions="in on during since until till of by before after around from due",
    links="of the",
    past="was were had did been since born",
    future="""
        will ll is are be due by for until till to before coming upcoming going next booked
        scheduled planned arranged confirmed expected invited postponed rescheduled promised starts
        begins ends expires closes opens arrives leaves needs wants must should cancelled canceled
    """,
    repeats="every each",
    routines="""
        weekly fortnightly monthly weekdays mondays tuesdays wednesdays thursdays fridays saturdays
        sundays
    """,
    yearly="""
        birthday bday anniversary born dob birthdate date_of_birth every_year each_year annually
    """,
    until="until till til through thru",
    uses="use uses using prefer prefers",
)
