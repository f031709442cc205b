### Everything that a student reads. To add a language, copy this file, name the copy after the
### language's tag (such as `ko.ftl`), and translate it.
### A message whose id ends in `-html` contains HTML tags, which a translation must keep.
### A translation may leave an argument out.

names-and-more = { $names } and { $more } more
either = { $one } or { $other }

## Verdicts

verdict =
    .AC = Right
    .WA = Wrong answer
    .PE = The output is in the wrong format
    .CE = Compile error
    .TLE = Time limit exceeded
    .MLE = Memory limit exceeded
    .RTE = Run-time error
    .OLE = Larger than the size limit
    .INVALID = Not a readable plain file
    .JE = The judge had an error of its own, and will try again
    .PENDING = Waiting to be run
    .MISSING = Nothing submitted
    .SKIPPED = Not run, as an earlier case of its group failed

## Warnings about files. Each follows the file's path, and has no full stop.

level-error = error
level-warning = warning
file-too-deep = files nested this deep are not read; move them up, out of their subfolders
file-unlistable = the judge cannot look in this folder: { $cause }. Check the permissions
file-too-many-entries = this holds more than { $limit } entries (files and folders), so the judge did not look at all of them; remove what is not needed
file-linked-folder = links are not followed; make this a real folder, with the files in it
file-fits-several = this fits several cases; name it { $expected }
file-fits-several-or-flat = this fits several cases; name it { $expected } or, if you cannot use a folder, { $flat }
file-belongs-at = this is not graded here; it belongs at { $path }
file-no-cases-yet = this fits no case, because { $problem } has no cases yet
file-fits-no-case = this fits no case of { $problem }; the names expected are { $expected }
file-not-source = this is not judged: { $problem } takes source code, in files ending in { $endings }
file-student-comes-first = the problem's folder goes inside the student's folder: this belongs at { $path }
file-may-belong-at = this is not in any problem's folder; it may belong at { $path }
file-no-problems-yet = this is not graded, as there are no problems yet
file-in-no-problem = this is not in any problem's folder; it belongs at { $home }/<problem>/{ $name }, and the problems are { $problems }
file-not-the-latest = there are several files for case { $case }, and the latest is { $winner }. Remove the others
file-not-in-program = this is not part of the latest program, which is { $winner }. Remove this file, or include or import it in that program
file-bad-zip = this zip is not judged: { $fault }. Hand in the source files themselves
file-too-many-sources = there are more than { $limit } source files here, so the oldest were not read; remove what is not needed
file-history-full = this is not graded, because the student's attempts have used up their storage space. The teacher can raise `max_history_mib`
file-still-open = this is still being written; it is graded once it is closed
file-read-failed = the system failed to read this: { $cause }. It will be tried again
file-undelivered = the report cannot be delivered here: { $cause }. It must be a real folder that the judge may write to
file-more-warnings =
    { $count ->
        [one] 1 more warning about this folder not shown; fix the others to see it
       *[other] { $count } more warnings about this folder not shown; fix the others to see them
    }
more-notices =
    { $count ->
        [one] ... and 1 more notice; the JSON report has them all
       *[other] ... and { $count } more notices; the JSON report has them all
    }

## What is wrong with a zip. Each fills the `$fault` in `file-bad-zip` or `upload-bad-zip`.

zip-damaged = it is damaged, or is not a zip
zip-encrypted = it needs a password
zip-unusual-method = it is compressed in a way that the judge cannot read
zip-link = it is a link
zip-too-large = it is larger than { $limit_mib } MiB
zip-too-many-entries = it has more than { $limit } entries
zip-sources-too-large = its source files take more than { $limit_mib } MiB
zip-no-sources = it holds no source code

## The answer to an upload

receipt-stored = Handed in: { $files }.
receipt-late = Handed in late, after the deadline: { $files }.
receipt-over-limit = Stored but not judged, because you are over the limit on attempts: { $files }.
receipt-repeated = The same as your last attempt, so it does not use up another attempt: { $files }.
receipt-left-out = Not handed in, because the name fits no case: { $files }.
upload-refused = Nothing was handed in. { $why }
upload-no-file = Choose a file, or paste some text.
upload-bad-form = The request is not a complete form. Send multipart parts named `file`, as `curl -F file=@1.out` does. Send one `name` part for each `text` part, and if you send several files, give each one a name.
upload-bad-name = { $name } cannot be a file's name here. Give the file a short, simple name.
upload-bad-zip = { $name } cannot be unpacked: { $fault }. Hand in the files themselves, without zipping them.
upload-nameless = A file has no name: { $why }.
upload-stray = { $name }: { $why }.
upload-same-name = Two files are named { $name }. Put the program in a zip, with its folders.
upload-same-case = { $first } and { $second } are both for case { $case }. Choose one.
upload-not-in-program = No file here has an entry point such as `main`, and your last program uses none of them. Hand in the whole program.
-likely-cause-of-size = An output usually grows this large from debugging prints or an endless loop, and a project from compiled files or data.
upload-file-too-large = { $name } is { $size } MiB, which is over the limit of { $limit_mib } MiB. { -likely-cause-of-size }
upload-too-large = The files take at least { $size } MiB, and may not take more than { $limit_mib } MiB together. Hand in fewer at a time. { -likely-cause-of-size }
upload-source-too-large = The program's source code is larger than the limit of { $limit }. Make it shorter, or leave out files that it does not need.
upload-too-many-files = There are more than { $limit } files. Leave out what is not needed.
upload-history-full = Your attempts have used up your storage space. Ask your teacher to raise `max_history_mib`.
upload-too-often =
    { $per_minute ->
        [one] The limit is 1 upload a minute. Try again in { $wait_seconds } s.
       *[other] The limit is { $per_minute } uploads a minute. Try again in { $wait_seconds } s.
    }
upload-too-slow = The upload stalled or broke off. Check your connection, and try again.
upload-course-changed = Your teacher changed the problem or the class list while your files were on their way. Open your page again, and hand them in once more.
upload-unstored = The judge cannot store files just now; its disk may be full. Keep your files, tell your teacher, and try again.

## Why the portal shows no page

obstacle-unknown-link = This link opens nothing. Check that you copied all of it, or ask your teacher for a new one.
obstacle-no-such-page = There is no such page, or the problem is not open yet.
obstacle-too-many = Too many of your pages or uploads are open at once. Close some, and try again.
obstacle-unavailable = The judge cannot answer just now. Try again in a minute.
launch-stale = This page has expired. Go back to your course, and click the activity again.
launch-not-trusted = The judge could not confirm that you came from your course. Go back, and click the activity again. If this page comes again, tell your teacher.
launch-other-course = This course is not connected to the judge. Tell your teacher. To connect it, the teacher writes course = "{ $course }" and deployment_id = "{ $deployment }" under [lti] in config.toml.
launch-not-on-roster = The judge cannot find you in the class list. Ask your teacher to add you or to check your student ID, and then click the activity again.
launch-id-in-use = Another account has the same student ID as yours, so the judge cannot tell which is you. Ask your teacher to sort this out, and then click the activity again.
launch-dropped = The class list says that you have left this class. If that is wrong, tell your teacher.
launch-not-a-student = Only the students of this course have a page here, and your account is not one of them. A teacher who is viewing the course as a student has no page either. If you are a student, tell your teacher.
launch-not-a-teacher = Only a teacher of this course can add an activity. Go back to your course.

## What happened, where the verdict does not say it all

remark-file-too-large = The file is { $size } MiB, and the limit is { $mib } MiB. Is the program printing in an endless loop?
remark-link = This is a link to a file. Hand in the file itself.
remark-hard-link = This is a hard link to a file that is not the student's. Hand in a file of your own.
remark-special-file = This is a folder, a pipe, a socket or a device. Hand in a plain file.
remark-unreadable = The judge is not allowed to read this file. Check its permissions.
remark-source-too-large = The source code may be { $limit } at most.
remark-language-not-allowed = This problem takes programs only in these languages: { $allowed }.
remark-flooded = The program kept printing, much faster than its output could be read, until its time ran out. Check whether it prints in an endless loop.
remark-may-not-flush = The program must flush its output before it waits for a reply.
remark-crashed = { $line } raised { $error }. The code on that line is: { $code }
remark-read-as = The file is not UTF-8, so it was read as { $encoding }, because of the teacher's setting region = "{ $region }". If its letters look wrong, save it as UTF-8.
run-exited = The program ended with exit status { $status }; it must be 0.
run-signalled = The program was ended by { $signal }.
run-cpu-limit = The program was stopped after { $seconds } s of CPU time.
run-clock-limit = The program was stopped after three times its limit of { $seconds } s, measured by the clock and not in CPU time. Is it sleeping, or waiting for something?
run-memory-limit = The program tried to use more than { $mib } MiB of memory.
run-output-limit = The program printed more than { $mib } MiB.
build-exited = The compiler ended with exit status { $status }.
build-signalled = The compiler was ended by { $signal }.
build-time-limit = Compiling took too long.
build-memory-limit = Compiling took too much memory.
build-output-limit = The compiled program is larger than the limit of { $mib } MiB. If a large global array is initialised with anything but zeros, the whole array is stored in the compiled program. Fill the array when the program starts instead.
signal-segv = a segmentation fault (SIGSEGV): look for an index out of range, a null pointer or endless recursion
signal-abrt = an abort (SIGABRT): a failed assertion, an uncaught exception or damaged memory
signal-fpe = an arithmetic error (SIGFPE): look for a division by zero
signal-ill = an illegal instruction (SIGILL or SIGTRAP): look for a function that fails to return its value
signal-bus = a bus error (SIGBUS): look for a bad pointer
signal-kill = SIGKILL
signal-other = signal { $number }
trouble-thread-crashed = One of the program's threads was ended by an exception.
trouble-too-many-threads = The program tried to start more than the limit of { $limit } threads and processes.
trouble-huge-globals = The program's global variables take { $mib } MiB, which is more than the memory limit. Check the sizes of your arrays.
trouble-short-char-array = In C++20, `cin >> { $name }` reads at most { $read } letters into an array of { $size }, to leave room for the final '\0', and this input has a word of { $size }. Make the array larger, or use a string.
trouble-local-file = The program opens the file { $name }, which the judge does not have. Read the standard input instead.
trouble-memory-error = { $at } { $fault }: { $code }
source-line = Line { $line }
source-line-in-file = Line { $line } of { $file }

## Hints about one output

slip-empty = The output is empty. Did the program stop before printing, or print somewhere else?
slip-only-spaces = The output holds only spaces and blank lines.
slip-not-text = This is { $format }, not plain text. Renaming a file does not convert it: save it as text.
slip-byte-order-mark = The output is saved as UTF-16, or starts with a byte order mark (BOM). This problem checks the bytes exactly as they are, so save it as UTF-8 without a BOM.
slip-nul-bytes = The output holds NUL bytes, which plain text never does. Save it as UTF-8 text.
slip-input-submitted = This is the case's input. Hand in what your program prints for it.
slip-letter-case = Only the letter case is wrong. Capitals and small letters must match.
slip-cut-short = The output is right as far as it goes, but stops early. Did the program finish?
slip-extra-output = The output has the right answer, but other text as well. Remove prompts, timings and debugging lines.
slip-extra-lines = The output holds more text than the right answer does. Remove any prompts, timings and debugging lines, and then check what is left.
slip-out-of-step = Board 1 is right, but after it the output is out of step: it answers words that board 2 does not ask about. Does the program read each new board, and empty its list of words first?
slip-other-case = This is the right answer for case { $case }. Are the files, or their names, mixed up?
format-zip = a zip archive
format-word = a Word document
format-excel = an Excel workbook
format-pdf = a PDF document
format-rtf = an RTF (rich text) document
format-old-office = a Word, Excel or HWP document
format-png = a PNG picture
format-jpeg = a JPEG picture
format-gzip = a gzip archive
format-executable = a compiled program

## Hints about a whole program

insight-too-slow = The program was still computing at the limit of { $seconds } s of CPU time. { $cause }
insight-plain-recursion = It is slow only on inputs where plain recursion visits the same cell, at the same position in the word, over and over. Remember the result for each (cell, position), if you do not already.
insight-repeats-work = It may be repeating the same work, or be stuck in an endless loop. Time it on the largest input that you can make.
insight-waited = The program was waiting instead of computing: it ran out of time by the clock before it had used its { $seconds } s of CPU time. Look for a call to sleep, a thread that never ends, or a read that never returns.
insight-wrong-after-word = The answer for { $word } is right alone, and wrong after the word { $earlier }. Look for something left over from the previous word: saved results, a flag, a list, or input that was not read.
insight-wrong-after-board = The answer for { $word } is right alone, and wrong after another board. Look for something left over from the previous board: saved results, a flag, a list, or input that was not read.
insight-fails-only-at = The judge tried this pattern in all { $tried } places where it fits on the grid, and the program fails only where it touches { $place }.
insight-right-only-at = The judge tried this pattern in all { $tried } places where it fits on the grid, and the program is right only where it touches { $place }.
insight-unsteady = The program gives different answers to one input when it is run again. Look for a variable that is never initialised, code that relies on the order of a set or a hash map, or use of the current time.
insight-prints-extra = The program prints more than its answer, as in the line `{ $line }`. The judge compares everything that is printed, so remove prompts, timings and debugging lines.
insight-prints-several = The program prints several values where the answer is only one. The judge compares everything that is printed, so remove timings and debugging lines.
insight-wrong-besides-extra = Removing the extra text is not enough, because the answer for this input is wrong too.
insight-known-mistake = The outputs are exactly those of a known mistake. { $hint }
insight-possible-mistake = The outputs fit a known mistake, though that may be chance. { $hint }
insight-searching = The judge has not finished looking for the cause.
place-first-row = the first row
place-last-row = the last row
place-first-column = the first column
place-last-column = the last column
place-first-cell = the top left cell
place-last-cell = the bottom right cell
place-edge = the edge
memory-out-of-bounds = reaches outside an array, a string or a vector
memory-empty-container = takes an item from an empty container
memory-no-longer-there = uses memory that has been freed, or a variable that no longer exists
memory-endless-recursion = is in a recursion so deep that it overflows the stack
memory-overflow = makes a number that is too large for its type
memory-shift = shifts a number by too many bits for its type, or by a negative amount
memory-division-by-zero = divides by zero
memory-no-return = belongs to a function that ended without returning a value
memory-uninitialised = reads a value that was never set, or one that lies outside its array
memory-bad-pointer = uses a null or invalid pointer, or an index far out of range

## The puzzles' known mistakes, by their codes. A `mistake-` message fills the `$habit` in a
## `diagnosis-` message. Its `.lesson` states the correct rule, without giving any source code.

diagnosis-likely =
    { $outputs ->
        [one] The program likely { $habit }: that gives exactly this output. { $lesson }
       *[other] The program likely { $habit }: that gives exactly these { $outputs } outputs. { $lesson }
    }
diagnosis-one-of-several = Several mistakes would give this output, and this is one of the { $candidates } likely ones: the program { $habit }. { $lesson }
diagnosis-possible = Possibly the program { $habit }, though one wrong number is not enough to be sure. { $lesson }
diagnosis-one-possibility = Several mistakes would give this number. Here is one of the { $candidates } possibilities: the program { $habit }. { $lesson }
mistake-boggle-no-reuse = uses each cell only once in a word
    .lesson = In this puzzle the pen may come back to a cell that it has left.
mistake-boggle-stay-in-place = lets the pen stay on its cell
    .lesson = The pen must move for every letter, so a doubled letter needs two neighbouring cells.
mistake-boggle-no-diagonals = moves only up, down, left and right
    .lesson = A cell has eight neighbours: the four diagonal ones count too.
mistake-boggle-missing-direction = never moves in one of the eight directions
    .lesson = Check your list of moves for one that is missing or written twice.
    .with-forms = never moves in one of the eight directions ({ $forms })
    .up = up
    .down = down
    .left = left
    .right = right
    .up-left = up-left
    .up-right = up-right
    .down-left = down-left
    .down-right = down-right
mistake-boggle-row-wrap = lets the pen run off one side of the board and come back on the other
    .lesson = When cells are numbered 0 to 24, you must also check that a move does not cross the left or right edge.
mistake-boggle-one-letter-yes = says YES to every one-letter word
    .lesson = The letter must still be on the board: compare it before deciding that the word is complete.
mistake-boggle-one-letter-no = says NO to every one-letter word
    .lesson = A word of one letter needs no move: it is complete on its first cell.
mistake-boggle-first-board = keeps using the first board
    .lesson = Each board replaces the one before, so clear what you stored before reading the next.
mistake-1941-paths-only = finds only the sets that one walk can cover
    .lesson = A set may branch, like a T or a +, so grow it from any of its cells, not only from the last one.
mistake-1941-paths-repeated = counts walks rather than sets
    .lesson = The same seven cells are one set in whatever order you walk them, and no single walk covers a set that branches.
mistake-1941-right-down = walks only right and down
    .lesson = A set may turn back up or left, and it may branch.
mistake-1941-last-set-skipped = leaves out the very last combination, cells 18 to 24
    .lesson = Check where your search stops: a combination that is completed by the last cell must still be counted.
mistake-1941-growth-orders = counts a set once for each order in which its cells can be added
    .lesson = The same seven cells are one set: remember the sets already seen, or pick cells in a fixed order.
mistake-1941-diagonals = lets cells connect through their corners
    .lesson = Only cells that share an edge are neighbours in this puzzle.
mistake-1941-row-wrap = joins the end of one row to the start of the next
    .lesson = When cells are numbered 0 to 24, two cells whose numbers differ by one are neighbours only if they are in the same row.
mistake-1941-neighbour-only = only checks that each cell has a neighbour in the set
    .lesson = Two separate groups of cells also pass that check. Every cell must be reachable from every other.
mistake-1941-unconnected = never checks that the seven cells are connected
    .lesson = Every cell of a set must be reachable from the others through shared edges.
-four-s = A set needs four or more S, which is the same as three or fewer Y.
mistake-1941-at-least-3 = accepts a set with three S
    .lesson = { -four-s }
mistake-1941-at-least-5 = demands five S
    .lesson = { -four-s }
mistake-1941-exactly-4 = demands exactly four S
    .lesson = { -four-s }
mistake-1941-letters-swapped = counts the sets with four or more Y
    .lesson = { -four-s }

## Diffs. The parts of a summary are joined by commas.

diff-the-line-differs = The line differs
diff-lines-differ =
    { $wrong ->
        [one] 1 of { $lines } lines differs
       *[other] { $wrong } of { $lines } lines differ
    }
diff-missing-lines = { $count } missing
diff-extra-lines =
    { $count ->
        [one] 1 extra line
       *[other] { $count } extra lines
    }
diff-board = board { $number }: { $rows }
diff-look-alike = expected { $expected }, found { $found }
diff-not-utf8 = the byte { $byte }, which is not UTF-8
diff-end-of-line = the end of the line
diff-left-out = (not shown, to keep this report short)
diff-more =
    { $count ->
        [one] ... and 1 more difference not shown
       *[other] ... and { $count } more differences not shown
    }
diff-some-left-out = ({ $count } not shown)
diff-legend-expected = - expected
diff-legend-submitted = + submitted
diff-expected = Expected
diff-submitted = Submitted
diff-missing = missing
diff-nothing = nothing

## Pictures of a board

caption-word-found = { $word } is on board { $board }: follow the numbers.
caption-first-letter-absent = { $word } is not on board { $board }: the board has no { $letter }.
caption-dead-end = { $word } is not on board { $board }: every path ends at letter { $spelled }, the marked { $last }, because { $why }.
dead-end-absent = the board has no { $next }
dead-end-no-twin = no other { $next } is beside it, and the pen may not stay in place
dead-end-not-beside = no { $next } is beside it
caption-wanted-letter = The letter that is needed next is shown in ( ).
caption-set-missed = This set is connected and holds { $s_cells } S, but that mistake misses it.
caption-grid =
    { $sets ->
        [0] This grid has no set of seven connected cells with four or more S.
        [1] This is the only set in the grid.
       *[other] This grid has { $sets } sets.
    }
caption-set-not-connected = This set is not connected through edges, but that mistake counts it.
caption-set-short-of-s = This set holds only { $s_cells } S, but that mistake counts it.
caption-set-repeated = This is one set, but that mistake counts it { $times } times.

## The rules that applied to a score

term-deadline = The deadline is { $time }.
term-extended-deadline = The deadline is { $time } (an extension).
term-late-earns-nothing = Late work earns nothing.
term-late-loses = Late work loses { $percent }%.
term-late-loses-per-day = Late work loses { $percent }% for each day, or part of a day.
term-grace = Work that is at most { $period } late is on time.
term-cutoff = Work that comes after { $time } earns nothing.
term-slip-days-left = Slip days left: { $left } of { $budget }. Each moves a deadline by a day, and they are spent for you where they help.
term-most-slip-days =
    { $days ->
        [one] At most 1 slip day may be spent here.
       *[other] At most { $days } slip days may be spent here.
    }
term-late-sum = { $earned } earned, { $cost }: { $points }.
term-cost-now = If you hand in a right answer now: { $cost }.
term-takes-days-from = That leaves fewer slip days for { $problem }, so its score may fall.
term-best-counts = Your best attempt counts.
term-not-started = This problem is timed. You have { $duration } from when you start.
term-started = You started at { $time }, with { $duration } to work.
term-excused = You are excused from this problem, so it is left out of your total.
cost-days-late =
    { $days ->
        [one] 1 day late
       *[other] { $days } days late
    }
cost-slip-days =
    { $days ->
        [one] 1 slip day spent
       *[other] { $days } slip days spent
    }
cost-percent-off = { $percent }% off
period-days =
    { $count ->
        [one] 1 day
       *[other] { $count } days
    }
period-hours =
    { $count ->
        [one] 1 hour
       *[other] { $count } hours
    }
period-minutes =
    { $count ->
        [one] 1 minute
       *[other] { $count } minutes
    }
period-seconds =
    { $count ->
        [one] 1 second
       *[other] { $count } seconds
    }
term-late-waived = The teacher has waived the late penalty.
term-limit =
    { $attempts ->
        [one] The limit is 1 attempt.
       *[other] The limit is { $attempts } attempts.
    }
term-own-limit =
    { $attempts ->
        [one] The limit is 1 attempt, which the teacher set for this student.
       *[other] The limit is { $attempts } attempts, which the teacher set for this student.
    }
term-scored-by-earlier-deadline = An extension never lowers a score, so this work is scored by the earlier deadline, { $time }.
term-scored-by-lower-limit = Extra attempts never lower a score, so this work is scored by the lower limit of { $attempts }.
term-free-compile-errors = A compile error does not use up an attempt.
term-all-or-nothing = The points are all or nothing: every case that counts must be right.
term-team = Your team shares its attempts and its score.
term-comment = The teacher's comment: { $comment }
term-score-changed = This score was changed from { $before } to { $after } at { $time }.
term-score-held = The score stays at { $points } until the teacher has reviewed a change, so it may not match the verdicts.
term-score-kept = This problem is not being graded right now, so your last score of { $points } stands.
term-score-replaced = The teacher has adjusted the score to { $points }; the cases earned { $earned }.
term-program = The program is { $entry }.
term-program-with-others = The program is { $entry }, with { $others }.
term-built-with = { $program } It is built with `{ $command }`.

## Notes beside a verdict, which are joined by semicolons

note-secret = secret
note-not-scored = not scored: the case was added after the deadline
note-usage = { $seconds } s, { $mib } MiB
note-counted = attempt { $number } of { $stored } counts
note-counted-last = attempt { $number } of { $stored } counts (the last)
note-counted-on-time = attempt { $number } of { $stored } counts (on time, { $time })
note-counted-late = attempt { $number } of { $stored } counts (late)
note-counted-late-at = attempt { $number } of { $stored } counts (late, { $time })
note-late-since =
    { $count ->
        [one] 1 late attempt after it earned no more points
       *[other] { $count } late attempts after it earned no more points
    }
note-over-limit =
    { $count ->
        [one] 1 attempt over the limit, not judged
       *[other] { $count } attempts over the limit, not judged
    }
note-attempts-left =
    { $count ->
        [one] 1 attempt left
       *[other] { $count } attempts left
    }

## Reports

points = { $points } of { $worth } points
points-html = <b>{ $points }</b> of { $worth } points
group-points-html = <b>{ $points }</b> of { $worth }
right = { $passed } of { $total } right
cases-right =
    { $total ->
        [one] { $passed } of 1 case right
       *[other] { $passed } of { $total } cases right
    }
all-right = all AC
change-held = change held
last-score = last score
late = late
hint = Hint ({ $code }):
counterexample = A small input that breaks the program
quote-input = Input
quote-right-answer = Right answer
quote-printed = The program prints
quote-printed-answer = Without the extra text
quote-log = The program's error output
quote-checker = The checker
quote-checker-to-teacher = The checker, to the teacher
quote-nothing = (nothing)
folded-cases = To see these cases in full, open report.html.
folded-cases-on-portal = To see these cases in full, open this problem's page in a browser.
folded-cases-for-teacher = To see one of these cases in full, run `dropjudge show STUDENT PROBLEM CASE`.
files-to-look-at = Files to look at
no-problems = There are no problems yet.
the-class = The class
as-of = As of { $time }

## The portal

live = Live
stale-html = <b>This page is not live.</b> It was last up to date at <span id="stale-since"></span>.
stale-remedy = Check your connection. If it is working, the judge is down, so tell your teacher.
stale-recovers = This page will reconnect by itself.
no-page = Page not available
your-problems = Your problems
link-is-private = Keep this link private: anyone who has it can hand in work under your name.
none-open = No problem is open yet. Problems appear here when they open.
nothing-handed-in = Nothing handed in
not-being-judged = Not being judged just now
due = Due
was-due = Was due
your-extension = (your extension)
start = Start
start-is-final = Your time runs from the moment that you press Start, even if you close this page. It cannot be paused.
start-whole-set = This starts every problem in { $set }.
start-whole-team = This starts the time for your whole team.
start-by = Your time ends by
time-left = Time left:
not-started = not started
excused = excused
no-deadline = No deadline
attempts-left-html =
    { $most ->
        [one] <b>{ $range } attempt</b> left
       *[other] <b>{ $range } attempts</b> left
    }
attempts-left-by-case-html =
    { $most ->
        [one] <b>{ $range } attempt</b> left for each case
       *[other] <b>{ $range } attempts</b> left for each case
    }
range = { $fewest } to { $most }
statement = Statement
hand-in = Hand in
download-inputs =
    { $count ->
        [one] Download 1 input
       *[other] Download { $count } inputs
    }
run-limits-html = For each case: <b>{ $seconds } s</b> of CPU time and <b>{ $mib } MiB</b> of memory
run-limits-longer = ({ $languages }: { $seconds } s)
past-deadline-html = <b>The deadline has passed.</b> What you hand in now is stored as late.
used-up-html = <b>No attempts are left.</b> Another attempt would be over the limit: it would be stored, but not judged.
used-up-for-cases-html = <b>No attempts are left for { $cases }.</b> Another attempt would be over the limit: it would be stored, but not judged.
set-aside-html = <b>This problem is not being judged just now.</b> What you hand in is stored with its time, and judged once the problem is ready.
drop-source-html = <b>Drop your source code here,</b> or a zip of it.
drop-outputs-html = <b>Drop your output files here,</b> or a zip of them.
name-outputs-html = Name each file after its input: the output for <code>{ $case }.in</code> is <code>{ $output }</code>.
file-size-limit = Each file can be up to { $mib } MiB.
paste-code = Or paste the code
paste-output = Or paste an output
paste-language = Language
paste-case = Case
pasted-text = Pasted text
sending = Sending…
no-answer = The judge did not answer. Look under Attempts to see whether your upload arrived; if it did not, try again.
received = Received
results = Results
attempts = Attempts
attempts-stored = { $count } stored, newest first
attempts-newest = The newest { $count } are listed.
attempt-arrived = Arrived
attempt-for = For
attempt-verdict = Verdict at the time
attempt-file = File
attempt-standing = Status
standing-counts = counts
standing-counts-late = counts, late
standing-withdrawn = withdrawn
standing-former-team = stays with a former team
standing-over-limit = over the limit
attempt-report = Report
attempt-report-title = An attempt at { $subject }
attempt-report-is-current = These results use the problem's present cases and answers.
no-report-over-limit = This attempt was over the limit on attempts, so it was not judged.
no-report-not-judged = This attempt has no results. It did not count, or was replaced before it could be judged.
no-report-input-changed = The case's input has changed since this attempt, so it has no results now.
no-report-other-kind = The problem now takes another kind of work, so this attempt has no results.
no-report-set-aside = The problem or the case is not being judged just now, so this attempt has no results.
earlier-was-better-html = <b>An earlier attempt at { $subject } was better than the one that counts now:</b>
hand-in-again = Hand it in again
language-name = English
label-invalid = INVALID
label-pending = PENDING
label-missing = MISSING
label-skipped = SKIPPED
samples = Samples
sample-is-cut = This sample is long, so only its start is shown. You can download the whole input below.
copy = Copy
copied = Copied
single-inputs = Download one input at a time
more-inputs-in-zip = The other inputs are in the zip.
file-changed = Nothing was sent, because a file has changed since you chose it or cannot be read. Choose it again.
proxy-too-large = Nothing was handed in. The web server in front of the judge refused the upload as too large (status 413). Send fewer or smaller files, or ask your teacher to raise that server's limit.
proxy-error = The web server in front of the judge answered with status { $status }. Look under Attempts to see whether your upload arrived. If it did not, try again, and tell your teacher if this goes on.

## Tries

try = Try
trying = Running…
try-is-free = Try runs your program on the open cases, and uses up no attempt.
try-own-input = Try it on your own input
tried-your-input = Your input
tried-own-input = Your program was run on your own input.
tried-open-cases = Open cases: { $passed } of { $total } right.
tried-no-case = This problem has no open case, so give an input of your own.
tried-not-all =
    { $count ->
        [one] There was no time for 1 more case.
       *[other] There was no time for { $count } more cases.
    }
tried-is-no-attempt = This was only a try: nothing was handed in.
upload-try-not-run = Your try did not finish in time, perhaps because the judge is busy with work that was handed in. Try again in a minute.
no-answer-to-try = The judge did not answer. Nothing was handed in, so try again.
