#include <cstdio>
#include <set>
char grid[5][6];
const int DY[4] = {0, 0, 1, -1};
const int DX[4] = {1, -1, 0, 0};
std::set<int> seen;
int answer;
void grow(int mask, int size, int ys) {
    if (ys > 3 || !seen.insert(mask).second) return;
    if (size == 7) {
        answer++;
        return;
    }
    for (int cell = 0; cell < 25; cell++) {
        if (!(mask >> cell & 1)) continue;
        for (int d = 0; d < 4; d++) {
            int y = cell / 5 + DY[d], x = cell % 5 + DX[d];
            if (y < 0 || y > 4 || x < 0 || x > 4) continue;
            int next = y * 5 + x;
            if (mask >> next & 1) continue;
            grow(mask | 1 << next, size + 1, ys + (grid[y][x] == 'Y'));
        }
    }
}
int main() {
    for (int y = 0; y < 5; y++) scanf("%s", grid[y]);
    for (int start = 0; start < 25; start++) grow(1 << start, 1, grid[start / 5][start % 5] == 'Y');
    printf("%d\n", answer);
}
