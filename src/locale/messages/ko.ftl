### Korean, written by a language model. The verdicts have the names that Baekjoon Online Judge gives them.
### No particle follows an argument directly, as its form would depend on the argument's last sound.

names-and-more = { $names } 외 { $more }개
either = { $one } 또는 { $other }

## Verdicts

verdict =
    .AC = 맞았습니다!!
    .WA = 틀렸습니다
    .PE = 출력 형식이 잘못되었습니다
    .CE = 컴파일 에러
    .TLE = 시간 초과
    .MLE = 메모리 초과
    .RTE = 런타임 에러
    .OLE = 출력 초과
    .INVALID = 읽을 수 없는 파일
    .JE = 채점기 오류이며, 다시 채점할 예정
    .PENDING = 기다리는 중
    .MISSING = 미제출
    .SKIPPED = 같은 그룹의 앞 케이스를 통과하지 못해 실행하지 않음

## Warnings about files

level-error = 오류
level-warning = 경고
file-too-deep = 폴더가 너무 깊어 읽지 않습니다. 파일을 상위 폴더로 옮기세요
file-unlistable = 채점기가 이 폴더를 열 수 없습니다. 접근 권한을 확인하세요
file-too-many-entries = 항목이 { $limit }개를 넘어 일부는 확인하지 못했습니다. 필요 없는 것은 지우세요
file-linked-folder = 링크는 따라가지 않습니다. 실제 폴더를 만들고 그 안에 파일을 넣으세요
file-fits-several = 여러 케이스에 해당하는 이름입니다. 다음 중 하나로 바꾸세요: { $expected }
file-fits-several-or-flat = 여러 케이스에 해당하는 이름입니다. 다음 중 하나로 바꾸세요: { $expected } (폴더 없이 낼 때는 { $flat })
file-belongs-at = 이 위치에서는 채점하지 않습니다. { $path } 위치로 옮기세요
file-no-cases-yet = { $problem } 문제에는 아직 테스트 케이스가 없어 채점할 수 없습니다
file-fits-no-case = { $problem } 문제의 어느 케이스와도 이름이 맞지 않습니다. 올바른 이름: { $expected }
file-not-source = 채점하지 않습니다. { $problem } 문제에는 소스 코드를 제출해야 합니다. 가능한 확장자: { $endings }
file-student-comes-first = 학생 폴더 안에 문제 폴더가 있어야 합니다. { $path } 위치로 옮기세요
file-may-belong-at = 어느 문제의 폴더에도 들어 있지 않습니다. { $path } 위치에 두려던 파일인지 확인하세요
file-no-problems-yet = 아직 문제가 없어 채점하지 않습니다
file-in-no-problem = 어느 문제의 폴더에도 들어 있지 않습니다. { $home }/<문제>/{ $name } 위치로 옮기세요. 문제 목록: { $problems }
file-not-the-latest = { $case } 케이스의 파일이 여러 개여서 가장 최근의 { $winner } 파일을 채점합니다. 나머지는 지우세요
file-not-in-program = 가장 최근 프로그램({ $winner })에서 쓰지 않는 파일입니다. 필요한 파일이 아니라면 지우세요
file-bad-zip = 이 zip 파일은 채점하지 않습니다. { $fault }. 소스 파일을 직접 제출하세요
file-too-many-sources = 소스 파일이 { $limit }개를 넘어 오래된 것은 읽지 않았습니다. 필요 없는 것은 지우세요
file-history-full = 제출 기록의 저장 용량이 가득 차서 채점하지 않습니다. 선생님께 `max_history_mib` 값을 늘려 달라고 요청하세요
file-still-open = 아직 저장 중인 파일입니다. 저장이 끝나면 채점합니다
file-read-failed = 시스템 오류로 파일을 읽지 못했습니다. 곧 다시 시도합니다
file-undelivered = 여기에 채점 결과를 저장할 수 없습니다. 채점기에 쓰기 권한이 있는 실제 폴더여야 합니다
file-more-warnings = 이 폴더에 대한 경고 { $count }개는 생략했습니다. 다른 경고를 해결하면 표시됩니다
more-notices = ... 외 { $count }건 (전체 목록은 report.json 파일에 있습니다)

## What is wrong with a zip

zip-damaged = 손상되었거나 zip 형식이 아닙니다
zip-encrypted = 암호가 걸려 있습니다
zip-unusual-method = 채점기가 지원하지 않는 압축 방식입니다
zip-link = 파일이 아니라 링크입니다
zip-too-large = 크기가 { $limit_mib } MiB를 넘습니다
zip-too-many-entries = 항목이 { $limit }개를 넘습니다
zip-sources-too-large = 소스 파일의 전체 크기가 { $limit_mib } MiB를 넘습니다
zip-no-sources = 안에 소스 코드가 없습니다

## The answer to an upload

receipt-stored = 제출했습니다: { $files }.
receipt-late = 마감이 지나 지각으로 제출했습니다: { $files }.
receipt-over-limit = 제출 횟수 제한을 넘어 저장만 하고 채점하지 않습니다: { $files }.
receipt-repeated = 직전 제출과 내용이 같아 제출 횟수에 넣지 않습니다: { $files }.
receipt-left-out = 이름이 어느 케이스와도 맞지 않아 제출하지 않았습니다: { $files }.
upload-refused = 제출되지 않았습니다. { $why }
upload-no-file = 파일을 고르거나 내용을 붙여 넣으세요.
upload-bad-form = 요청 형식이 올바르지 않습니다. `curl -F file=@1.out`처럼 `file`이라는 이름의 멀티파트 항목으로 보내세요. `text` 항목마다 `name` 항목을 하나씩 함께 보내고, 파일이 여러 개이면 모두 이름을 붙이세요.
upload-bad-name = 쓸 수 없는 파일 이름입니다: { $name }. 짧고 단순한 이름으로 바꾸세요.
upload-bad-zip = { $name } 파일의 압축을 풀 수 없습니다. { $fault }. 파일을 압축하지 말고 제출하세요.
upload-nameless = 이름이 없는 파일이 있습니다: { $why }.
upload-stray = { $name }: { $why }.
upload-same-name = 이름이 { $name }인 파일이 두 개입니다. 폴더째 zip으로 압축해서 제출하세요.
upload-same-case = { $first }, { $second } 두 파일이 모두 { $case } 케이스에 해당합니다. 하나만 고르세요.
upload-not-in-program = `main` 같은 시작점이 있는 파일이 없고, 직전에 제출한 프로그램에서 쓰는 파일도 아닙니다. 프로그램 전체를 제출하세요.
-likely-cause-of-size = 출력 파일은 디버그 출력이나 무한 루프 때문에, 프로젝트는 컴파일된 파일이나 데이터 때문에 이렇게 커지는 경우가 많습니다.
upload-file-too-large = { $name } 파일은 { $size } MiB로, 크기 제한인 { $limit_mib } MiB를 넘습니다. { -likely-cause-of-size }
upload-too-large = 파일의 전체 크기가 { $size } MiB 이상으로, 제한인 { $limit_mib } MiB를 넘습니다. 몇 개씩 나누어 제출하세요. { -likely-cause-of-size }
upload-source-too-large = 프로그램의 소스 코드가 크기 제한인 { $limit }를 넘습니다. 코드를 줄이거나 필요 없는 파일을 빼세요.
upload-too-many-files = 파일이 { $limit }개를 넘습니다. 필요 없는 파일은 빼세요.
upload-history-full = 제출 기록의 저장 용량이 가득 찼습니다. 선생님께 `max_history_mib` 값을 늘려 달라고 요청하세요.
upload-too-often = 1분에 { $per_minute }번까지만 제출할 수 있습니다. { $wait_seconds }초 뒤에 다시 시도하세요.
upload-too-slow = 전송이 멈추었거나 끊어졌습니다. 네트워크 연결을 확인하고 다시 시도하세요.
upload-course-changed = 파일을 보내는 동안 선생님이 문제나 학생 명단을 바꾸었습니다. 페이지를 다시 열고 한 번 더 제출하세요.
upload-unstored = 지금은 채점기가 파일을 저장할 수 없습니다. 디스크가 가득 찼을 수 있습니다. 파일을 보관해 두고, 선생님께 알린 뒤 다시 시도하세요.

## Why the portal shows no page

obstacle-unknown-link = 유효하지 않은 링크입니다. 주소가 잘리지 않았는지 확인하거나 선생님께 새 링크를 받으세요.
obstacle-no-such-page = 없는 페이지이거나 아직 공개되지 않은 문제입니다.
obstacle-too-many = 동시에 열린 페이지나 진행 중인 제출이 너무 많습니다. 몇 개를 닫고 다시 시도하세요.
obstacle-unavailable = 지금은 채점기가 응답할 수 없습니다. 1분쯤 뒤에 다시 시도하세요.
launch-stale = 만료된 페이지입니다. 강좌로 돌아가서 활동을 다시 클릭하세요.
launch-not-trusted = 강좌에서 접속했는지 확인할 수 없습니다. 강좌로 돌아가서 활동을 다시 클릭하세요. 이 페이지가 또 나오면 선생님께 알리세요.
launch-other-course = 이 강좌는 채점기에 연결되어 있지 않습니다. 선생님께 알리세요. 연결하려면 선생님이 config.toml의 [lti] 아래에 course = "{ $course }", deployment_id = "{ $deployment }" 두 줄을 적어야 합니다.
launch-not-on-roster = 수강생 명단에서 찾을 수 없습니다. 선생님께 명단에 추가하거나 학번을 확인해 달라고 요청한 뒤 활동을 다시 클릭하세요.
launch-id-in-use = 학번이 같은 계정이 또 있어서 본인을 확인할 수 없습니다. 선생님께 확인을 요청한 뒤 활동을 다시 클릭하세요.
launch-dropped = 수강생 명단에 수강을 취소한 것으로 되어 있습니다. 사실과 다르면 선생님께 알리세요.
launch-not-a-student = 이 강좌의 수강생만 자기 페이지를 열 수 있는데, 이 계정은 수강생이 아닙니다. 학생 역할로 보고 있는 선생님도 열 수 없습니다. 수강생이 맞다면 선생님께 알리세요.
launch-not-a-teacher = 이 강좌의 선생님만 활동을 추가할 수 있습니다. 강좌로 돌아가세요.

## What happened, where the verdict does not say it all

remark-file-too-large = 파일 크기가 { $size } MiB로, 제한인 { $mib } MiB를 넘습니다. 프로그램이 끝없이 출력하고 있지 않은지 확인하세요.
remark-link = 파일이 아니라 링크입니다. 원본 파일을 제출하세요.
remark-hard-link = 다른 사람의 파일을 가리키는 하드 링크입니다. 본인의 파일을 제출하세요.
remark-special-file = 일반 파일이 아니라 폴더, 파이프, 소켓 또는 장치입니다. 일반 파일을 제출하세요.
remark-unreadable = 채점기가 이 파일을 읽을 수 없습니다. 접근 권한을 확인하세요.
remark-source-too-large = 소스 코드는 { $limit }까지만 제출할 수 있습니다.
remark-language-not-allowed = 이 문제는 다음 언어로만 제출할 수 있습니다: { $allowed }.
remark-flooded = 채점기가 읽는 속도보다 훨씬 빠르게 계속 출력하다가 시간이 다 되었습니다. 무한 루프 안에서 출력하고 있지 않은지 확인하세요.
remark-may-not-flush = 응답을 기다리기 전에 출력 버퍼를 비워야(flush) 합니다.
remark-crashed = { $line }에서 예외가 발생했습니다({ $error }). 해당 코드: { $code }
remark-read-as = UTF-8 파일이 아니어서 선생님의 설정(region = "{ $region }")에 따라 { $encoding } 인코딩으로 읽었습니다. 글자가 깨져 보이면 UTF-8로 저장하세요.
run-exited = 프로그램의 종료 코드가 { $status }입니다. 종료 코드는 0이어야 합니다.
run-signalled = 프로그램이 비정상 종료되었습니다. 원인: { $signal }.
run-cpu-limit = CPU 시간 { $seconds }초를 다 써서 프로그램을 중단했습니다.
run-clock-limit = 시간 제한({ $seconds }초)의 세 배가 지나도 끝나지 않아 프로그램을 중단했습니다. 무언가를 기다리며 멈춰 있지 않은지 확인하세요.
run-memory-limit = 프로그램이 메모리를 { $mib } MiB보다 많이 쓰려고 했습니다.
run-output-limit = 프로그램이 { $mib } MiB보다 많이 출력했습니다.
build-exited = 컴파일에 실패했습니다(종료 코드 { $status }).
build-signalled = 컴파일러가 비정상 종료되었습니다. 원인: { $signal }.
build-time-limit = 컴파일 시간이 제한을 넘었습니다.
build-memory-limit = 컴파일에 쓴 메모리가 제한을 넘었습니다.
build-output-limit = 컴파일된 프로그램이 크기 제한인 { $mib } MiB를 넘습니다. 큰 전역 배열을 0이 아닌 값으로 초기화하면 배열 전체가 실행 파일에 들어갑니다. 프로그램이 시작한 뒤에 값을 채우세요.
signal-segv = 세그멘테이션 폴트(SIGSEGV). 범위를 벗어난 인덱스, 널 포인터, 무한 재귀가 없는지 확인하세요
signal-abrt = 실행 중단(SIGABRT). 실패한 assert, 처리하지 않은 예외, 메모리 손상이 없는지 확인하세요
signal-fpe = 산술 오류(SIGFPE). 0으로 나누는 곳이 없는지 확인하세요
signal-ill = 잘못된 명령어(SIGILL 또는 SIGTRAP). 값을 반환하지 않고 끝나는 함수가 없는지 확인하세요
signal-bus = 버스 오류(SIGBUS). 잘못된 포인터가 없는지 확인하세요
signal-kill = 강제 종료(SIGKILL)
signal-other = { $number }번 시그널
trouble-thread-crashed = 프로그램의 스레드 하나가 예외로 종료되었습니다.
trouble-too-many-threads = 스레드와 프로세스를 제한인 { $limit }개보다 많이 만들려고 했습니다.
trouble-huge-globals = 전역 변수가 { $mib } MiB를 차지해 메모리 제한을 넘습니다. 배열 크기를 확인하세요.
trouble-short-char-array = C++20에서 `cin >> { $name }` 구문은 끝의 '\0' 자리를 남기려고 크기가 { $size }인 배열에 { $read }글자까지만 읽습니다. 그런데 이 입력에는 { $size }글자짜리 단어가 있습니다. 배열을 더 크게 잡거나 string을 쓰세요.
trouble-local-file = 프로그램이 채점기에는 없는 { $name } 파일을 엽니다. 파일 대신 표준 입력에서 읽으세요.
trouble-memory-error = { $at }에서 { $fault }: { $code }
source-line = { $line }번째 줄
source-line-in-file = { $file } 파일의 { $line }번째 줄

## Hints about one output

slip-empty = 출력이 비어 있습니다. 프로그램이 출력하기 전에 끝났거나 다른 곳에 출력하지 않았는지 확인하세요.
slip-only-spaces = 출력에 공백과 빈 줄만 있습니다.
slip-not-text = 텍스트 파일이 아니라 { $format }입니다. 이름만 바꾸어서는 형식이 바뀌지 않으니 텍스트 형식으로 다시 저장하세요.
slip-byte-order-mark = 출력이 UTF-16으로 저장되었거나 바이트 순서 표시(BOM)로 시작합니다. 이 문제는 바이트를 그대로 검사하므로 BOM 없는 UTF-8로 저장하세요.
slip-nul-bytes = 출력에 텍스트에는 들어갈 수 없는 NUL 바이트가 있습니다. UTF-8 텍스트로 저장하세요.
slip-input-submitted = 이 케이스의 입력을 그대로 제출했습니다. 이 입력에 대한 프로그램의 출력을 제출하세요.
slip-letter-case = 대소문자만 다릅니다. 대문자와 소문자까지 정답과 같아야 합니다.
slip-cut-short = 출력한 부분까지는 맞지만 중간에 끊겼습니다. 프로그램이 끝까지 실행되었는지 확인하세요.
slip-extra-output = 정답과 함께 다른 내용도 출력했습니다. 안내 문구, 실행 시간, 디버깅용 출력은 지우세요.
slip-extra-lines = 정답보다 많은 내용을 출력했습니다. 안내 문구, 실행 시간, 디버깅용 출력이 있다면 지운 뒤, 남은 답이 맞는지 확인하세요.
slip-out-of-step = 1번 게임판까지는 맞지만, 그 뒤로는 2번 게임판의 단어가 아닌 다른 단어에 답하고 있습니다. 게임판마다 입력을 새로 읽고 단어 목록을 비우는지 확인하세요.
slip-other-case = 이 출력은 { $case } 케이스의 정답입니다. 파일이나 파일 이름이 서로 바뀌지 않았는지 확인하세요.
format-zip = zip 압축 파일
format-word = 워드 문서
format-excel = 엑셀 문서
format-pdf = PDF 문서
format-rtf = RTF(서식 있는 텍스트) 문서
format-old-office = 워드, 엑셀 또는 한글(HWP) 문서
format-png = PNG 이미지
format-jpeg = JPEG 이미지
format-gzip = gzip 압축 파일
format-executable = 컴파일된 실행 파일

## Hints about a whole program

insight-too-slow = 시간 제한인 CPU 시간 { $seconds }초가 지나도록 계산이 끝나지 않았습니다. { $cause }
insight-plain-recursion = 단순 재귀가 같은 칸과 단어의 같은 위치를 거듭 탐색하게 되는 입력에서만 느립니다. 아직 하지 않았다면 (칸, 위치)마다 결과를 메모이제이션하세요.
insight-repeats-work = 같은 계산을 되풀이하거나 무한 루프에 빠졌을 수 있습니다. 가장 큰 입력을 만들어 실행 시간을 재 보세요.
insight-waited = 프로그램이 계산하지 않고 기다리기만 하다가 CPU 시간 { $seconds }초를 다 쓰기 전에 중단되었습니다. sleep 호출이나 끝나지 않는 스레드, 입력 대기가 없는지 확인하세요.
insight-wrong-after-word = { $word } 단어는 따로 물으면 맞지만 { $earlier } 다음에 물으면 틀립니다. 앞 단어를 처리하고 남은 값(메모, 플래그, 리스트, 덜 읽은 입력)을 초기화하는지 확인하세요.
insight-wrong-after-board = { $word } 단어는 따로 물으면 맞지만 다른 게임판 다음에 물으면 틀립니다. 앞 게임판을 처리하고 남은 값(메모, 플래그, 리스트, 덜 읽은 입력)을 초기화하는지 확인하세요.
insight-fails-only-at = 이 모양을 격자 위 { $tried }곳에 모두 놓아 보니 { $place }에 닿을 때만 틀립니다.
insight-right-only-at = 이 모양을 격자 위 { $tried }곳에 모두 놓아 보니 { $place }에 닿을 때만 맞습니다.
insight-unsteady = 같은 입력인데도 실행할 때마다 답이 달라집니다. 초기화하지 않은 변수, 보장되지 않는 순서, 현재 시각에 의존하는 코드가 없는지 확인하세요.
insight-prints-extra = 프로그램이 답 이외의 내용도 출력합니다(예: `{ $line }`). 출력한 내용은 모두 채점되므로 안내 문구, 실행 시간, 디버깅용 출력은 지우세요.
insight-prints-several = 답은 값 하나인데 프로그램이 여러 값을 출력합니다. 출력한 내용은 모두 채점되므로 실행 시간과 디버깅용 출력은 지우세요.
insight-wrong-besides-extra = 이 입력에서는 답 자체도 틀렸으므로, 불필요한 출력을 지우는 것만으로는 해결되지 않습니다.
insight-known-mistake = 출력이 자주 하는 실수의 결과와 정확히 같습니다. { $hint }
insight-possible-mistake = 우연일 수도 있지만, 출력이 자주 하는 실수의 결과와 같습니다. { $hint }
insight-searching = 채점기가 아직 원인을 찾고 있습니다.
place-first-row = 첫 행
place-last-row = 마지막 행
place-first-column = 첫 열
place-last-column = 마지막 열
place-first-cell = 맨 왼쪽 위 칸
place-last-cell = 맨 오른쪽 아래 칸
place-edge = 가장자리
memory-out-of-bounds = 배열, 문자열 또는 벡터의 범위를 벗어납니다
memory-empty-container = 빈 컨테이너에서 원소를 꺼냅니다
memory-no-longer-there = 이미 해제된 메모리나 수명이 끝난 변수를 사용합니다
memory-endless-recursion = 재귀 호출이 너무 깊어져 스택이 넘칩니다
memory-overflow = 값이 자료형의 범위를 넘습니다(오버플로)
memory-shift = 자료형의 비트 수 이상으로, 또는 음수만큼 시프트합니다
memory-division-by-zero = 0으로 나눕니다
memory-no-return = 함수가 값을 반환하지 않고 끝납니다
memory-uninitialised = 초기화하지 않은 값이나 배열 밖의 값을 읽습니다
memory-bad-pointer = 널 포인터, 잘못된 포인터 또는 범위를 크게 벗어난 인덱스를 사용합니다

## The puzzles' known mistakes. A mistake's own words modify the noun that follows them.

diagnosis-likely =
    { $outputs ->
        [1] 프로그램이 { $habit } 것 같습니다. 그렇게 풀면 정확히 이 출력이 나옵니다. { $lesson }
       *[other] 프로그램이 { $habit } 것 같습니다. 그렇게 풀면 이 출력 { $outputs }개가 그대로 나옵니다. { $lesson }
    }
diagnosis-one-of-several = 이 출력이 나오는 실수는 { $candidates }가지인데, 그중 하나는 { $habit } 것입니다. { $lesson }
diagnosis-possible = 틀린 수 하나만으로 단정할 수는 없지만, 프로그램이 { $habit } 것일 수 있습니다. { $lesson }
diagnosis-one-possibility = 수 하나만으로는 원인을 좁히기 어렵습니다. 가능한 실수 { $candidates }가지 중 하나는 { $habit } 것입니다. { $lesson }
mistake-boggle-no-reuse = 한 단어에서 각 칸을 한 번씩만 쓰는
    .lesson = 이 문제에서는 이미 지나간 칸을 다시 지나갈 수 있습니다.
mistake-boggle-stay-in-place = 펜이 같은 칸에 머무는 것을 허용하는
    .lesson = 글자마다 펜을 움직여야 하므로, 같은 글자가 연달아 나오면 서로 인접한 두 칸이 필요합니다.
mistake-boggle-no-diagonals = 상하좌우로만 움직이는
    .lesson = 인접한 칸은 대각선 네 칸을 포함해 모두 여덟 칸입니다.
mistake-boggle-missing-direction = 여덟 방향 중 하나를 빠뜨리는
    .lesson = 방향 배열에 빠졌거나 두 번 들어간 방향이 없는지 확인하세요.
    .with-forms = 여덟 방향 중 한 방향({ $forms })을 빠뜨리는
    .up = 위
    .down = 아래
    .left = 왼쪽
    .right = 오른쪽
    .up-left = 왼쪽 위
    .up-right = 오른쪽 위
    .down-left = 왼쪽 아래
    .down-right = 오른쪽 아래
mistake-boggle-row-wrap = 게임판의 한쪽 끝에서 반대쪽 끝으로 넘어가는
    .lesson = 칸에 0부터 24까지 번호를 붙였다면, 움직일 때 열이 범위를 벗어나지 않는지도 검사해야 합니다.
mistake-boggle-one-letter-yes = 한 글자 단어에 항상 YES라고 답하는
    .lesson = 한 글자여도 그 글자가 게임판에 있어야 합니다. 단어를 다 찾았다고 판단하기 전에 글자부터 비교하세요.
mistake-boggle-one-letter-no = 한 글자 단어에 항상 NO라고 답하는
    .lesson = 한 글자 단어는 펜을 움직일 필요 없이 첫 칸에서 완성됩니다.
mistake-boggle-first-board = 첫 번째 게임판을 계속 쓰는
    .lesson = 게임판은 매번 바뀝니다. 다음 게임판을 읽기 전에 저장해 둔 내용을 초기화하세요.
mistake-1941-paths-only = 한붓그리기로 이어지는 조합만 찾는
    .lesson = 일곱 칸은 T나 + 모양처럼 갈라질 수 있습니다. 마지막 칸뿐 아니라 이미 고른 모든 칸에서 뻗어 나가야 합니다.
mistake-1941-paths-repeated = 조합이 아니라 경로의 수를 세는
    .lesson = 같은 일곱 칸은 어떤 순서로 지나가든 한 가지이고, 갈라지는 모양은 경로 하나로는 만들 수 없습니다.
mistake-1941-right-down = 오른쪽과 아래로만 탐색하는
    .lesson = 일곱 칸은 위나 왼쪽으로도 이어질 수 있고, 갈라질 수도 있습니다.
mistake-1941-last-set-skipped = 맨 마지막 조합(18번부터 24번 칸)을 빠뜨리는
    .lesson = 탐색의 종료 조건을 확인하세요. 마지막 칸을 골라야 완성되는 조합도 세어야 합니다.
mistake-1941-growth-orders = 같은 조합을 고르는 순서마다 따로 세는
    .lesson = 같은 일곱 칸은 한 가지입니다. 이미 센 조합을 기억해 두거나, 칸을 정해진 순서로만 고르세요.
mistake-1941-diagonals = 대각선으로 닿은 칸도 인접하다고 보는
    .lesson = 이 문제에서는 가로나 세로로 맞닿은 칸만 인접합니다.
mistake-1941-row-wrap = 한 행의 끝과 다음 행의 처음을 인접하다고 보는
    .lesson = 칸에 0부터 24까지 번호를 붙였다면, 번호가 1 차이 날 때 같은 행인지도 검사해야 합니다.
mistake-1941-neighbour-only = 칸마다 인접한 칸이 하나라도 있는지만 검사하는
    .lesson = 서로 떨어진 두 덩어리도 그 검사는 통과합니다. 일곱 칸이 모두 하나로 이어져 있어야 합니다.
mistake-1941-unconnected = 일곱 칸이 이어져 있는지 검사하지 않는
    .lesson = 고른 칸은 가로나 세로로 맞닿아 모두 하나로 이어져 있어야 합니다.
-four-s = S가 네 개 이상, 즉 Y가 세 개 이하여야 합니다.
mistake-1941-at-least-3 = S가 세 개인 조합도 세는
    .lesson = { -four-s }
mistake-1941-at-least-5 = S가 다섯 개 이상인 조합만 세는
    .lesson = { -four-s }
mistake-1941-exactly-4 = S가 정확히 네 개인 조합만 세는
    .lesson = { -four-s }
mistake-1941-letters-swapped = Y가 네 개 이상인 조합을 세는
    .lesson = { -four-s }

## Diffs

diff-the-line-differs = 정답과 다름
diff-lines-differ = { $lines }줄 중 { $wrong }줄이 다름
diff-missing-lines = { $count }줄 빠짐
diff-extra-lines = { $count }줄 더 출력함
diff-board = { $number }번 게임판: { $rows }
diff-look-alike = 정답: { $expected }, 제출: { $found }
diff-not-utf8 = UTF-8이 아닌 바이트 { $byte }
diff-end-of-line = 줄의 끝
diff-left-out = (결과가 너무 길어져 생략)
diff-more = ... 나머지 { $count }곳은 생략
diff-some-left-out = ({ $count }곳 생략)
diff-legend-expected = - 정답
diff-legend-submitted = + 제출
diff-expected = 정답
diff-submitted = 제출한 출력
diff-missing = 빠짐
diff-nothing = 없음

## Pictures of a board

caption-word-found = { $word } 단어는 { $board }번 게임판에서 찾을 수 있습니다. 번호를 따라가 보세요.
caption-first-letter-absent = { $word } 단어는 { $board }번 게임판에서 찾을 수 없습니다. 게임판에 { $letter } 칸이 없습니다.
caption-dead-end = { $word } 단어는 { $board }번 게임판에서 찾을 수 없습니다. 어느 경로든 { $spelled }번째 글자(표시한 { $last })에서 막히는데, { $why } 때문입니다.
dead-end-absent = 게임판에 { $next } 칸이 없기
dead-end-no-twin = 주변에 다른 { $next } 칸이 없고 펜이 같은 칸에 머물 수도 없기
dead-end-not-beside = 주변에 { $next } 칸이 없기
caption-wanted-letter = 다음에 필요한 글자는 ( )로 표시했습니다.
caption-set-missed = 이 조합은 하나로 이어져 있고 S가 { $s_cells }개인데, 그 실수를 하면 빠뜨리게 됩니다.
caption-grid =
    { $sets ->
        [0] 이 격자에는 하나로 이어진 일곱 칸 중 S가 네 개 이상인 조합이 없습니다.
        [1] 이 격자에서 가능한 조합은 이것 하나뿐입니다.
       *[other] 이 격자에서 가능한 조합은 { $sets }가지입니다.
    }
caption-set-not-connected = 이 조합은 가로세로로 이어져 있지 않은데, 그 실수를 하면 세게 됩니다.
caption-set-short-of-s = 이 조합은 S가 { $s_cells }개뿐인데, 그 실수를 하면 세게 됩니다.
caption-set-repeated = 이 조합은 한 가지인데, 그 실수를 하면 { $times }번 세게 됩니다.

## The rules that held

term-deadline = 마감은 { $time }입니다.
term-extended-deadline = 연장된 마감은 { $time }입니다.
term-late-earns-nothing = 지각 제출은 0점입니다.
term-late-loses = 지각 제출은 { $percent }% 감점됩니다.
term-late-loses-per-day = 지각 제출은 하루마다 { $percent }% 감점됩니다. 하루가 안 되는 시간도 하루로 셉니다.
term-grace = 마감 후 { $period } 이내의 제출은 지각이 아닙니다.
term-cutoff = { $time } 이후의 제출은 0점입니다.
term-slip-days-left = 유예일은 { $budget }일 중 { $left }일 남았습니다. 유예일 하루는 마감을 하루 늦추며, 점수에 도움이 될 때 자동으로 쓰입니다.
term-most-slip-days = 이 문제에는 유예일을 { $days }일까지 쓸 수 있습니다.
term-late-sum = { $earned }점 획득, { $cost }: { $points }점.
term-cost-now = 지금 정답을 제출하면 다음과 같이 계산됩니다: { $cost }.
term-takes-days-from = 그러면 { $problem }에 쓸 유예일이 줄어 그 점수가 내려갈 수 있습니다.
term-best-counts = 가장 점수가 높은 제출이 반영됩니다.
term-not-started = 시간제한이 있는 문제입니다. 시작한 때부터 { $duration } 동안 풀 수 있습니다.
term-started = { $time }에 시작했으며, 주어진 시간은 { $duration }입니다.
term-excused = 이 문제는 면제되어 총점에서 제외됩니다.
cost-days-late = { $days }일 지각
cost-slip-days = 유예일 { $days }일 사용
cost-percent-off = { $percent }% 감점
period-days = { $count }일
period-hours = { $count }시간
period-minutes = { $count }분
period-seconds = { $count }초
term-late-waived = 선생님이 지각 감점을 면제했습니다.
term-limit = { $attempts }번까지 제출할 수 있습니다.
term-own-limit = 선생님이 따로 정한 대로 { $attempts }번까지 제출할 수 있습니다.
term-scored-by-earlier-deadline = 마감 연장 때문에 점수가 낮아지지 않도록 연장 전 마감({ $time })을 기준으로 채점합니다.
term-scored-by-lower-limit = 추가 제출 때문에 점수가 낮아지지 않도록 늘리기 전의 제출 횟수({ $attempts }번)를 기준으로 채점합니다.
term-free-compile-errors = 컴파일 에러는 제출 횟수에 넣지 않습니다.
term-all-or-nothing = 부분 점수는 없습니다. 점수에 반영되는 케이스를 모두 맞아야 합니다.
term-team = 제출 기록과 점수는 팀이 공유합니다.
term-comment = 선생님 의견: { $comment }
term-score-changed = 점수가 { $time }에 { $before }점에서 { $after }점으로 바뀌었습니다.
term-score-held = 선생님이 변경 내용을 검토할 때까지 점수는 { $points }점으로 유지되므로 채점 결과와 다를 수 있습니다.
term-score-kept = 지금은 이 문제를 채점하고 있지 않아 마지막 점수인 { $points }점이 유지됩니다.
term-score-replaced = 채점 결과는 { $earned }점이지만 선생님이 { $points }점으로 조정했습니다.
term-program = 채점한 프로그램은 { $entry }입니다.
term-program-with-others = 채점한 프로그램은 { $entry }입니다(함께 쓴 파일: { $others }).
term-built-with = { $program } `{ $command }` 명령으로 컴파일합니다.

## Notes beside a verdict

note-secret = 비공개
note-not-scored = 마감 후에 추가된 케이스여서 점수에 반영하지 않음
note-usage = { $seconds }초, { $mib } MiB
note-counted = 제출 { $stored }회 중 { $number }번째 반영
note-counted-last = 제출 { $stored }회 중 { $number }번째(마지막) 반영
note-counted-on-time =
    { $stored ->
        [1] 기한 내 제출 ({ $time })
       *[other] 제출 { $stored }회 중 { $number }번째 반영 (기한 내, { $time })
    }
note-counted-late =
    { $stored ->
        [1] 지각 제출
       *[other] 제출 { $stored }회 중 { $number }번째 반영 (지각)
    }
note-counted-late-at =
    { $stored ->
        [1] 지각 제출 ({ $time })
       *[other] 제출 { $stored }회 중 { $number }번째 반영 (지각, { $time })
    }
note-late-since = 그 뒤의 지각 제출 { $count }회는 점수가 더 높지 않음
note-over-limit = 횟수 제한을 넘은 { $count }회는 채점하지 않음
note-attempts-left = 제출 { $count }회 남음

## Reports

points = { $points } / { $worth }점
points-html = <b>{ $points }</b> / { $worth }점
group-points-html = <b>{ $points }</b> / { $worth }점
right = { $total }개 중 { $passed }개 맞음
cases-right = 케이스 { $total }개 중 { $passed }개 맞음
all-right = 맞았습니다!!
change-held = 변경 보류 중
last-score = 마지막 점수
late = 지각
hint = 힌트 ({ $code }):
counterexample = 프로그램이 통과하지 못하는 작은 반례
quote-input = 입력
quote-right-answer = 정답
quote-printed = 프로그램의 출력
quote-printed-answer = 불필요한 출력을 뺀 답
quote-log = 표준 에러 출력
quote-checker = 체커 메시지
quote-checker-to-teacher = 체커 메시지 (선생님용)
quote-nothing = (없음)
folded-cases = 자세한 내용은 report.html 파일에서 볼 수 있습니다.
folded-cases-on-portal = 자세한 내용은 브라우저에서 이 문제의 페이지를 열면 볼 수 있습니다.
folded-cases-for-teacher = 자세한 내용은 `dropjudge show STUDENT PROBLEM CASE` 명령으로 볼 수 있습니다.
files-to-look-at = 확인이 필요한 파일
no-problems = 아직 문제가 없습니다.
the-class = 전체 현황
as-of = { $time } 기준

## The portal

live = 실시간
stale-html = <b>페이지가 갱신되지 않고 있습니다.</b> 마지막 갱신 시각은 <span id="stale-since"></span>입니다.
stale-remedy = 네트워크 연결을 확인하세요. 연결에 문제가 없다면 채점기가 멈춘 것이니 선생님께 알려 주세요.
stale-recovers = 다시 연결되면 자동으로 갱신됩니다.
no-page = 페이지 없음
your-problems = 문제 목록
link-is-private = 본인 전용 링크입니다. 링크를 아는 사람은 누구나 내 이름으로 제출할 수 있으니 공유하지 마세요.
none-open = 아직 공개된 문제가 없습니다. 공개되면 여기에 표시됩니다.
nothing-handed-in = 미제출
not-being-judged = 지금은 채점하지 않음
due = 마감
was-due = 마감됨
your-extension = (개인 연장)
start = 시작
start-is-final = 시작을 누르는 순간부터 시간이 흐릅니다. 이 페이지를 닫아도 멈추지 않습니다.
start-whole-set = { $set }의 모든 문제가 함께 시작됩니다.
start-whole-team = 팀원 모두의 시간이 함께 시작됩니다.
start-by = 늦어도 이때 끝납니다:
time-left = 남은 시간:
not-started = 시작 전
excused = 면제
no-deadline = 마감 없음
attempts-left-html = 남은 제출 <b>{ $range }회</b>
attempts-left-by-case-html = 케이스마다 남은 제출 <b>{ $range }회</b>
range = { $fewest }~{ $most }
statement = 문제
hand-in = 제출
download-inputs = 입력 파일 { $count }개 내려받기
run-limits-html = 케이스마다 시간 제한 <b>{ $seconds }초</b>, 메모리 제한 <b>{ $mib } MiB</b>
run-limits-longer = ({ $languages }: { $seconds }초)
past-deadline-html = <b>마감이 지났습니다.</b> 지금 제출하면 지각으로 기록됩니다.
used-up-html = <b>제출 횟수를 모두 썼습니다.</b> 더 제출하면 저장만 하고 채점하지 않습니다.
used-up-for-cases-html = <b>{ $cases } 케이스의 제출 횟수를 모두 썼습니다.</b> 더 제출하면 저장만 하고 채점하지 않습니다.
set-aside-html = <b>지금은 이 문제를 채점하지 않습니다.</b> 제출한 파일은 제출 시각과 함께 저장해 두었다가 문제가 준비되면 채점합니다.
drop-source-html = <b>소스 코드를 여기에 끌어다 놓으세요.</b> zip 파일도 됩니다.
drop-outputs-html = <b>출력 파일을 여기에 끌어다 놓으세요.</b> zip 파일도 됩니다.
name-outputs-html = 파일 이름은 입력 파일에 맞추세요. <code>{ $case }.in</code>의 출력은 <code>{ $output }</code>입니다.
file-size-limit = 파일 하나는 { $mib } MiB까지 가능합니다.
paste-code = 또는 코드 붙여 넣기
paste-output = 또는 출력 붙여 넣기
paste-language = 언어
paste-case = 케이스
pasted-text = 붙여 넣은 내용
sending = 제출하는 중…
no-answer = 응답이 없습니다. 제출 기록에서 접수되었는지 확인하고, 없으면 다시 제출하세요.
received = 접수 시각:
results = 채점 결과
attempts = 제출 기록
attempts-stored = 총 { $count }건, 최신순
attempts-newest = 최근 { $count }건만 표시합니다.
attempt-arrived = 제출 시각
attempt-for = 대상
attempt-verdict = 당시 결과
attempt-file = 파일
attempt-standing = 상태
standing-counts = 반영
standing-counts-late = 반영, 지각
standing-withdrawn = 철회된 제출
standing-former-team = 이전 팀의 제출
standing-over-limit = 횟수 초과
attempt-report = 상세 결과
attempt-report-title = { $subject } 제출 결과
attempt-report-is-current = 문제의 현재 케이스와 정답을 기준으로 한 결과입니다.
no-report-over-limit = 제출 횟수 제한을 넘은 제출이라 채점하지 않았습니다.
no-report-not-judged = 이 제출에는 채점 결과가 없습니다. 반영되지 않았거나, 채점하기 전에 다른 제출로 바뀌었습니다.
no-report-input-changed = 이 제출 이후 케이스의 입력이 바뀌어 채점 결과가 없습니다.
no-report-other-kind = 문제의 제출 방식이 바뀌어 이 제출에는 채점 결과가 없습니다.
no-report-set-aside = 지금은 이 문제나 케이스를 채점하지 않아 결과가 없습니다.
earlier-was-better-html = <b>{ $subject }의 이전 제출이 지금 반영된 제출보다 결과가 좋았습니다:</b>
hand-in-again = 이전 것 다시 제출
language-name = 한국어
label-invalid = 읽기 불가
label-pending = 대기
label-missing = 미제출
label-skipped = 건너뜀
samples = 예제
sample-is-cut = 예제가 길어 앞부분만 표시합니다. 전체 입력은 아래에서 내려받을 수 있습니다.
copy = 복사
copied = 복사됨
single-inputs = 입력 파일 하나씩 내려받기
more-inputs-in-zip = 나머지 입력은 zip 파일에 있습니다.
file-changed = 파일이 고른 뒤에 바뀌었거나 읽을 수 없어 아무것도 보내지 않았습니다. 파일을 다시 고르세요.
proxy-too-large = 제출되지 않았습니다. 채점기 앞의 웹 서버가 파일이 너무 크다며 거부했습니다(상태 코드 413). 파일의 수나 크기를 줄이거나, 선생님께 그 서버의 제한을 늘려 달라고 요청하세요.
proxy-error = 채점기 앞의 웹 서버가 상태 코드 { $status } 오류로 응답했습니다. 제출 기록에서 접수되었는지 확인하고, 없으면 다시 제출하세요. 계속되면 선생님께 알려 주세요.

## Tries

try = 실행해 보기
trying = 실행하는 중…
try-is-free = 실행해 보기는 공개 케이스로 프로그램을 실행하며, 제출 횟수에 넣지 않습니다.
try-own-input = 직접 만든 입력으로 실행해 보기
tried-your-input = 내 입력
tried-own-input = 직접 만든 입력으로 프로그램을 실행했습니다.
tried-open-cases = 공개 케이스 { $total }개 중 { $passed }개를 맞혔습니다.
tried-no-case = 이 문제에는 공개 케이스가 없습니다. 입력을 직접 넣어 보세요.
tried-not-all = 나머지 케이스 { $count }개는 시간이 모자라 실행하지 않았습니다.
tried-is-no-attempt = 실행만 해 본 것이며, 제출되지 않았습니다.
upload-try-not-run = 실행이 제시간에 끝나지 않았습니다. 채점기가 제출된 과제를 채점하느라 바쁠 수 있으니 1분쯤 뒤에 다시 시도하세요.
no-answer-to-try = 응답이 없습니다. 제출된 것은 없으니 다시 시도하세요.
