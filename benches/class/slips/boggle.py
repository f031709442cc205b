def spells(board, word):
    pen = {(y, x) for y in range(5) for x in range(5) if board[y][x] == word[0]}
    for letter in word[1:]:
        ahead = set()
        for y, x in pen:
            for ny in (y - 1, y, y + 1):
                for nx in (x - 1, x, x + 1):
                    if (ny, nx) != (y, x) and 0 <= ny < 5 and 0 <= nx < 5 and board[ny][nx] == letter:
                        ahead.add((ny, nx))
        pen = ahead
    return len(pen) > 0


known = {}
for _ in range(int(input())):
    board = [input().strip() for _ in range(5)]
    known.clear()
    for _ in range(int(input())):
        word = input().strip()
        if word not in known:
            known[word] = spells(board, word)
        print(word, "YES" if known[word] else "NO")
