grid = [input().strip() for _ in range(5)]
sets = {frozenset([(y, x)]) for y in range(5) for x in range(5)}
for _ in range(6):
    larger = set()
    for cells in sets:
        for y, x in cells:
            for ny, nx in ((y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)):
                if 0 <= ny < 5 and 0 <= nx < 5 and (ny, nx) not in cells:
                    larger.add(cells | {(ny, nx)})
    sets = larger
print(sum(1 for cells in sets if sum(grid[y][x] == "S" for y, x in cells) >= 4))
