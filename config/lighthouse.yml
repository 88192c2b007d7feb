title: The Light at Skerrow
start: quay

state:
  vars:
    trust: {min: 0, max: 100, init: 15} # what the keeper thinks of you
    town: {min: 0, max: 100, init: 30} # what the harbour does
    favour: {min: 0, max: 100, init: 40} # what the harbourmaster does
    nerve: {min: 0, max: 100, init: 40} # what you do
  flags:
    - named_brother
    - heard_pilot
    - heard_widow
    - heard_boy
    - saw_ledger
    - found_journal
    - learned_lamp
    - knows_channel
    - kept_light
    - signed_report
  items: [envelope, key, oil_sample, good_oil]

dialogue:
  # The first day: the harbour

  - id: quay
    text: >-
      The ferry puts you ashore at Skerrow and backs off at once, like a dog that has delivered
      something it is not proud of. You have three days, a dry pair of socks, and a report for the
      Board of Lights which somebody has already written. It says that the packet Marigold struck
      the Teeth last November because the keeper was asleep. It needs only your signature. It
      lists eleven drowned, and the ninth has your surname.
    choices:
      - id: report_in
        text: Present yourself to the harbourmaster, as an inspector should.
        goto: office
        effects: [[aff, favour, 10], [aff, town, -5]]
      - id: find_a_bed
        text: Find a bed first, and something hot.
        goto: inn
        effects: [[aff, town, 5]]
      - id: face_the_sea
        text: Stand here until you can look at the water.
        goto: inn
        effects: [[aff, nerve, 10]]

  - id: office
    text: >-
      Harbourmaster Dray has the only new roof in Skerrow, and the rain sounds expensive on it. He
      is sorry for your journey. He is sorry about Isbel Garrow, too: thirty years at the light,
      and then one warm night by the stove. "Nobody wants her punished," he says. "We only want it
      finished." An envelope has appeared on the desk. "The Board is so slow with expenses."
    choices:
      - id: take_envelope
        text: The Board is slow with expenses. Take it.
        goto: inn
        effects: [[item, envelope, 1], [aff, favour, 15], [aff, nerve, -10]]
      - id: leave_envelope
        text: Put your wet hat down on top of it, and talk about the weather.
        goto: inn
        effects: [[aff, favour, -10], [aff, nerve, 5]]
      - id: ask_for_ledger
        text: Ask to see the stores ledger, purely for form's sake.
        goto: ledger

  - id: ledger
    text: >-
      It is a beautiful ledger. Forty casks of best colza oil, received in September and carted to
      the light, with never a blot. Every other page has been rained on, eaten over and corrected.
      This one has been copied out.
    choices:
      - id: admire_the_hand
        text: Compliment him on his penmanship.
        goto: inn
        effects: [[flag, saw_ledger, 1], [aff, favour, 5]]
      - id: count_the_stubs
        text: Run your thumb down the stub where a page used to be, and let him watch you do it.
        goto: inn
        effects: [[flag, saw_ledger, 1], [aff, favour, -15], [aff, nerve, 5]]

  - id: inn
    text: >-
      At the Drowned Bell the talk has been put away like the good china. An old pilot is building
      something out of matches. A woman in black is mending a net that has nothing wrong with it.
      Under the stairs, a boy is being very careful not to look at you.
    choices:
      - id: join_pilot
        text: Sit down by the matches.
        when: not heard_pilot
        goto: pilot
        effects: [[flag, heard_pilot, 1]]
      - id: join_widow
        text: Offer to hold the other end of the net.
        when: not heard_widow
        goto: widow
        effects: [[flag, heard_widow, 1]]
      - id: watch_the_fire
        text: Watch the fire a while longer.
        goto: inn
      - id: go_up_to_bed
        text: Take your candle and go up.
        goto: stairs

  - id: pilot
    text: >-
      The matches are the Teeth, it turns out, and the salt cellar is the light. "Keep the chapel
      open of the stack and you could take a cathedral through," says Osk. He steers a crust between
      two matches. "They'll tell you it was dark that night. It wasn't dark. It was the wrong
      colour."
    choices:
      - id: learn_the_channel
        text: Make him take the crust through again, until you could do it yourself.
        goto: inn
        effects: [[flag, knows_channel, 1], [aff, nerve, 5]]
      - id: stand_a_round
        text: Ask the room what colour, and pay for what it takes to get an answer.
        goto: inn
        effects: [[aff, town, 10], [aff, favour, -5]]

  - id: widow
    text: >-
      Annis Roe had a husband and two sons on the Marigold. She tells you this the way one gives
      an address. "I've hated Isbel Garrow for a year," she says, "and it's been a great help. So
      you be sure, inspector, before you take it off me."
    choices:
      - id: tell_her_of_davy
        text: Tell her about Davy, who was coming home to borrow money.
        goto: inn
        effects: [[flag, named_brother, 1], [aff, town, 15]]
      - id: promise_nothing
        text: Say that the Board considers all the evidence.
        goto: inn
        effects: [[aff, town, -10], [aff, favour, 5]]

  - id: stairs
    text: >-
      The boy is on the landing before you, with a jug of water that you did not ask for. He is
      called Pim. He drives the harbour cart. He would like to know, for a friend, whether they
      hang people who are twelve.
    choices:
      - id: sit_on_the_stair
        text: Sit down, so that he is the taller, and say that they do not.
        when: town >= 30
        goto: confession
      - id: take_his_name
        text: Get out your notebook.
        goto: causeway
        effects: [[aff, town, -10]]
      - id: say_goodnight
        text: Thank him for the water. Whatever it is, it has kept a year.
        goto: causeway

  - id: confession
    text: >-
      It comes out all in one piece, like a tooth. Forty casks came off the boat, and he drove them
      to Mr Dray's shed. Forty casks came out of the shed, and he drove them to the light. But the
      first lot smelled of cabbages, and the second lot made the horse sneeze. Miss Garrow knows.
      She told him that he was never to say.
    choices:
      - id: keep_him_out_of_it
        text: Promise that his name will go in no report.
        goto: causeway
        effects: [[flag, heard_boy, 1], [aff, trust, 5]]
      - id: ask_for_the_shed_key
        text: Ask whether he still has a key to that shed.
        goto: causeway
        effects: [[flag, heard_boy, 1], [item, key, 1]]

  # The second day: the light

  - id: causeway
    text: >-
      Morning, more or less. The light stands at the end of half a mile of weed and boulders that
      the sea lends out twice a day. At the landward end sits a crate of groceries. The shop still
      fills her order, but for a year nobody has carried it across.
    choices:
      - id: carry_the_crate
        text: Shoulder it, in full view of the town.
        goto: door
        effects: [[aff, trust, 7], [aff, town, -5]]
      - id: race_the_tide
        text: Go now, quickly, with the water already feeling at the stones.
        goto: door
        effects: [[aff, nerve, 10]]
      - id: borrow_the_launch
        text: Arrive dry, in the harbourmaster's launch.
        when: favour >= 45
        goto: door
        effects: [[aff, trust, -6], [aff, favour, 5]]

  - id: door
    text: >-
      Isbel Garrow is small, and stands in the doorway as if she had been built into it. "You're the
      one who's come to say I was asleep," she says. "Wipe your feet."
    choices:
      - id: wipe_your_feet
        text: Wipe your feet.
        goto: kitchen
        effects: [[aff, trust, 4]]
      - id: show_your_warrant
        text: Show her your warrant.
        goto: oil_store
        effects: [[aff, trust, -5], [aff, nerve, 5]]
      - id: give_your_name
        text: Give her your name, all of it, and watch her find it on the list.
        when: named_brother or nerve >= 55
        goto: kitchen
        effects: [[aff, trust, 8], [flag, named_brother, 1]]

  - id: kitchen
    text: >-
      She makes tea and you drink it standing up, because there are no chairs. There is no table,
      either. On the whitewash you can see the clean shapes of a dresser, a settle and a long-case
      clock. The stairs go up past a row of holes where the banister was.
    choices:
      - id: ask_about_chairs
        text: Ask what became of the furniture.
        goto: oil_store
        effects: [[aff, trust, -3]]
      - id: sit_on_the_floor
        text: Sit on the floor as though you had always preferred it.
        goto: lamp_room
        effects: [[aff, trust, 6]]
      - id: wash_the_cups
        text: Wash the cups, and ask to see the stores.
        goto: oil_store
        effects: [[aff, trust, 3]]

  - id: oil_store
    text: >-
      The Board's casks are stacked to the vault, each with the Board's brand, and all but one
      still full. What she burns comes from a row of small tins that she has evidently been buying
      herself. You ease out a bung. It is like being breathed on by a seal.
    choices:
      - id: fill_your_flask
        text: Pour away your brandy and fill the flask.
        goto: lamp_room
        effects: [[item, oil_sample, 1], [aff, trust, -2]]
      - id: count_the_tins
        text: Count the tins, and work out what she has been living on.
        goto: lamp_room
        effects: [[aff, trust, 4]]
      - id: tick_the_box
        text: Forty casks, as per schedule. Tick the box.
        goto: lamp_room
        effects: [[aff, favour, 10], [aff, nerve, -5]]

  - id: lamp_room
    text: >-
      A hundred and twelve steps, and then you are inside a jewel. The lens is taller than you are,
      and so finely hung that she turns it with one finger. The whole sea goes by upside down. She
      has stopped watching you; she is looking at it the way other people look at a sleeping child.
    choices:
      - id: ask_to_be_shown
        text: Take off your coat and ask to be shown how.
        when: trust >= 20
        goto: lesson
      - id: inspect_the_gallery
        text: Step out on the gallery, since it is on the form.
        goto: gallery
      - id: search_the_watch_room
        text: Leave her to it, and have a look at the room below.
        goto: watch_room

  - id: lesson
    text: >-
      Four wicks, one inside another, each cut level to a hair. Wind the weight every forty
      minutes. Never wipe the glass in circles. She tells you everything once, and when you get it
      wrong she simply waits, with the patience of someone used to tides.
    choices:
      - id: do_it_again
        text: Do it again until she stops waiting.
        goto: watch_room
        effects: [[flag, learned_lamp, 1], [aff, trust, 9]]
      - id: get_some_air
        text: Get it nearly right, and go outside for some air.
        goto: gallery
        effects: [[flag, learned_lamp, 1], [aff, trust, 3]]

  - id: gallery
    text: >-
      The wind leans on you like a cow. Below are the Teeth, and between two of them, at low water,
      a mast. On the seaward side the iron deck is buckled and black, in a patch about the size of
      a bonfire.
    choices:
      - id: look_at_the_mast
        text: Look at the mast for as long as it takes.
        goto: watch_room
        effects: [[aff, nerve, 15]]
      - id: return_the_hand
        text: Work something loose from the scorch. It is the minute hand of a clock. Give it back.
        goto: watch_room
        effects: [[aff, trust, 5]]
      - id: go_straight_down
        text: Go in, go down, and do not stop until there is ground.
        goto: low_water
        effects: [[aff, nerve, -10]]

  - id: watch_room
    text: >-
      The official log lies open for inspection. For the night of the wreck it says "Wind SW, a
      gale." The shelf above holds thirty years of the same, and one thinner book, pushed in with
      its spine to the wall.
    choices:
      - id: take_it_down
        text: Take it down while she is upstairs.
        goto: journal
        effects: [[flag, found_journal, 1], [aff, trust, -4]]
      - id: ask_to_read_it
        text: Call up the stairs and ask whether you may.
        when: trust >= 30
        goto: journal
        effects: [[flag, found_journal, 1], [aff, trust, 4]]
      - id: initial_the_log
        text: Initial the log. A person may have one book to herself.
        goto: low_water
        effects: [[aff, trust, 2]]

  - id: journal
    text: >-
      "Broached the new oil at dusk. It will not burn. Nine, lamp out. Lit a fire on the gallery.
      Ten, the chairs. Eleven, the table and the bed. Saw her lights. Half past, Mother's clock.
      She took me for a house on the shore and stood in toward it. If I had let it be dark she might
      have kept off. They will ask who carted the oil, and he is eleven. Say I slept."
    choices:
      - id: say_it_was_not_her
        text: Climb back up, and tell her that Davy would have been glad to see a fire.
        when: named_brother
        goto: low_water
        effects: [[aff, trust, 10], [aff, nerve, 5]]
      - id: put_it_back
        text: Put it back with its spine facing out.
        goto: low_water
        effects: [[aff, trust, 5]]
      - id: copy_the_page
        text: Copy out the page. It is evidence, whatever else it is.
        goto: low_water
        effects: [[aff, nerve, 10], [aff, trust, -3]]

  - id: low_water
    text: >-
      By the time the causeway is back, the sky to the south-west has gone the colour of a mussel.
      The gulls have all walked inland. The herring fleet went out at noon, nine boats, and Isbel
      has oil for about four hours.
    choices:
      - id: try_the_shed
        text: Go and see what Mr Dray keeps in his shed.
        when: heard_boy or saw_ledger
        goto: shed
      - id: knock_on_doors
        text: Go from door to door with an empty can.
        goto: doors
      - id: dine_with_dray
        text: You are expected at dinner. There is to be a goose.
        when: favour >= 40
        goto: dinner
      - id: stay_at_the_light
        text: Let the tide close behind you, and stay.
        goto: storm
        effects: [[aff, trust, 4]]

  - id: shed
    text: >-
      The padlock is newer than the door. Through a gap in the boards you can see that he has not
      managed to sell quite all of it. Three casks, and a smell of cabbages.
    choices:
      - id: unlock_it
        text: Use Pim's key.
        when: key
        goto: storm
        effects: [[item, good_oil, 1], [item, key, 0], [aff, trust, 5]]
      - id: break_it
        text: As an officer of the Board, inspect the door with a boathook.
        when: nerve >= 50
        goto: storm
        effects: [[item, good_oil, 1], [aff, favour, -25], [aff, trust, 5]]
      - id: think_better_of_it
        text: Make a note of it, and try the neighbours.
        goto: doors
        effects: [[aff, nerve, -5]]

  - id: doors
    text: >-
      Every house in Skerrow has a lamp, and somebody out in that fleet. Every house has also sworn
      not to give Isbel Garrow the time of day. They listen to you through four inches of open
      door.
    choices:
      - id: go_to_annis
        text: Start with Annis Roe. If she pours, they all will.
        when: heard_widow and town >= 40
        goto: storm
        effects: [[item, good_oil, 1], [aff, town, 15], [aff, trust, 6]]
      - id: pay_for_it
        text: Open the envelope, and buy it by the cupful.
        when: envelope
        goto: storm
        effects: [[item, good_oil, 1], [item, envelope, 0], [aff, town, 5]]
      - id: quote_the_act
        text: Quote the Lighthouses Act, and come away with a candle.
        goto: storm
        effects: [[aff, town, -10]]

  - id: dinner
    text: >-
      It is an excellent goose. Dray talks about his roof, and his daughter's lungs, and what the
      doctors on the mainland charge. When the first gust hits the house he gets up and draws the
      curtain on the side that faces the light, and then stands there holding it.
    choices:
      - id: have_some_more
        text: Have some more goose.
        goto: storm
        effects: [[aff, favour, 15], [aff, nerve, -10], [aff, trust, -8]]
      - id: ask_him_how_much
        text: Ask him, quite gently, how much of the oil is left.
        when: saw_ledger or oil_sample or found_journal
        goto: storm
        effects: [[item, good_oil, 1], [aff, favour, -10], [aff, nerve, 10]]

  # The second night: the storm

  - id: storm
    text: >-
      It arrives at nine, all at once, like a wall falling over. Between seas the lee side of the
      causeway can still be crawled. Somewhere beyond the Teeth, nine boats have turned for home
      and are looking for something to steer by.
    choices:
      - id: climb_the_tower
        text: Get to the lamp.
        goto: long_watch
        effects: [[aff, trust, 2]]
      - id: run_to_the_slip
        text: Get to the slip, where Osk is shouting for one more oar.
        when: nerve >= 45
        goto: slip
        effects: [[aff, town, 10]]
      - id: shutter_the_window
        text: Get indoors. You are here to write about a storm, and this is the wrong one.
        when: nerve < 55
        goto: morning
        effects: [[aff, town, -10], [aff, trust, -10]]

  - id: long_watch
    text: >-
      The tower hums like a wet finger on a glass. At midnight Isbel slips on the stairs, and you
      both hear the wrist go. She looks at it with annoyance. "Well," she says, "you'll have to be
      me."
    choices:
      - id: tend_the_lamp
        text: Four wicks, level to a hair. Wind the weight. Never in circles.
        when: learned_lamp and good_oil
        goto: dawn
        effects: [[flag, kept_light, 1], [aff, trust, 11], [aff, town, 10]]
      - id: take_her_orders
        text: Be her hands, and do exactly as you are sworn at.
        when: good_oil
        goto: dawn
        effects: [[flag, kept_light, 1], [aff, trust, 7]]
      - id: starve_the_flame
        text: Put out three wicks of the four, and make the tins last.
        when: learned_lamp
        goto: dawn
        effects: [[flag, kept_light, 1], [aff, trust, 5], [aff, nerve, 5]]
      - id: ring_the_bell
        text: When the lamp dies, light no fire. Ring the fog bell until morning.
        when: not good_oil
        goto: dawn
        effects: [[aff, trust, 3], [aff, nerve, 5]]

  - id: slip
    text: >-
      The plan is to lie in the mouth of the channel with a lantern on a pole, and be a lighthouse.
      It has the merit that nobody has thought about it. You are a cable's length out when a sea
      takes Osk across the face with his own tiller, and the others all turn and look at you.
    choices:
      - id: steer_by_the_chapel
        text: Keep the chapel open of the stack. You have done this with a crust.
        when: knows_channel
        goto: dawn
        effects: [[aff, town, 20], [aff, nerve, 10]]
      - id: turn_back
        text: Put her about while there is still a harbour to aim at.
        goto: morning
        effects: [[aff, nerve, -10]]
      - id: steer_for_the_mast
        text: There is a gap just there, beside the Marigold's mast. You are almost sure.
        when: not knows_channel or nerve >= 75
        goto: the_teeth

  - id: dawn
    text: >-
      They come in one at a time out of the grey, low in the water, with their sails in ribbons.
      The whole town is counting under its breath. Seven. Eight. Then for a long time nothing; and
      then, backwards, being rowed with a hatch cover, nine.
    choices:
      - id: help_with_the_ropes
        text: Go and take somebody's rope.
        goto: morning
        effects: [[aff, town, 10]]
      - id: bring_her_tea
        text: Take Isbel her tea, and say the number.
        goto: morning
        effects: [[aff, trust, 3]]

  # The third day: the report

  - id: morning
    text: >-
      The day is rinsed and innocent. There is weed on the chapel roof. The inquiry is called for
      eleven and the ferry for noon, which tells you how long the inquiry is expected to take.
    choices:
      - id: attend_the_inquiry
        text: Put on the dry socks, and go.
        goto: inquiry
      - id: return_the_envelope
        text: Push the envelope under Dray's door on the way.
        when: envelope
        goto: inquiry
        effects: [[item, envelope, 0], [aff, favour, -20], [aff, nerve, 15]]
      - id: send_your_apologies
        text: Send word that the inspector is still considering, and walk down to the water.
        goto: last_ferry
        effects: [[aff, favour, -5]]

  - id: inquiry
    text: >-
      It is held in the net loft, under the drying sails. Dray reads out the finding in a sorrowful
      voice. Isbel, asked if she has anything to add, says that she slept very well. Pim has been
      sick. Then the pen is passed along the table from hand to hand, until it gets to you.
    choices:
      - id: speak
        text: Stand up. Put what you have on the table, and begin with the oil.
        when: found_journal and (oil_sample or saw_ledger) and town >= 35 and not envelope
        goto: the_record
      - id: sign
        text: Sign. It is what she wants, and what he wants, and it will not drown anyone twice.
        goto: last_ferry
        effects: [[flag, signed_report, 1], [aff, favour, 20]]
      - id: pocket_the_pen
        text: Put the pen in your pocket and walk out.
        when: nerve >= 40
        goto: last_ferry
        effects: [[aff, favour, -20], [aff, trust, 2]]

  - id: last_ferry
    text: >-
      The ferry is in, with its engine running. The tide is out, and the causeway lies open all the
      way to the door, where somebody small is not watching you. It is the same distance to either.
    choices:
      - id: stay
        text: Leave your bag on the quay, and pick up the groceries.
        when: found_journal and trust >= 40
        goto: the_lamp
      - id: board_unsigned
        text: Go aboard, with the last line of the report still blank.
        when: not signed_report
        goto: the_mainland
      - id: board_signed
        text: Go aboard, and sit on the side that faces away.
        when: signed_report
        goto: the_file

  - id: the_teeth
    ending: sinking
    text: >-
      It is not a gap. The others get a hand to the Marigold's mast and are taken off it at dawn;
      you get a hand to the lantern. It is quieter underneath than you had been imagining all year,
      and quicker, and you would have liked to tell your mother that. The Board sends an inspector.

  - id: the_lamp
    ending: keeper
    text: >-
      "You'll want a chair," says Isbel, and that is all that is ever said about it. You make one
      that winter, out of driftwood, and a second in the spring. You test every cask yourself. Some
      nights a boat goes by a long way out, and whoever is aboard glances up, and thinks nothing
      of it, and goes home. That is the whole job.

  - id: the_record
    ending: truth
    text: >-
      It takes nineteen minutes, and you manage it without mentioning a cart. Dray does not deny it;
      he looks like a man who has been allowed to put down a wardrobe. Isbel will never forgive you
      for reading out the part about the fire. But that evening Annis Roe is seen on the causeway,
      going slowly, with a kitchen chair held over her head.

  - id: the_mainland
    ending: departure
    text: >-
      An unsigned report cannot be filed, and so it cannot be acted on. It goes into a tray. Isbel
      keeps her light and Dray his roof, and you are transferred to buoys. At dusk, from the stern,
      you see it come on behind you, very small, and you count the flashes for as long as there
      are any.

  - id: the_file
    ending: silence
    text: >-
      The Board thanks you for your promptness. In April the light is fitted with a gas valve that
      needs no keeper, and Isbel goes to a niece inland, where she is said to sleep badly. Your
      mother asks if you found out what happened. You tell her that somebody was tired.
