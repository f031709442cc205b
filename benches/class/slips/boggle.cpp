#include <iostream>
#include <string>
#include <vector>
using namespace std;
const int DY[8] = {-1, -1, -1, 0, 0, 1, 1, 1};
const int DX[8] = {-1, 0, 1, -1, 1, -1, 0, 1};
string board[5];
bool can[10][5][5];
bool inside(int y, int x) { return 0 <= y && y < 5 && 0 <= x && x < 5; }
bool solve(const string &word) {
    int n = word.size();
    for (int i = 0; i < n; i++)
        for (int y = 0; y < 5; y++)
            for (int x = 0; x < 5; x++) {
                can[i][y][x] = false;
                if (board[y][x] != word[i]) continue;
                if (i == 0) can[i][y][x] = true;
                for (int d = 0; d < 8 && i > 0; d++) {
                    int py = y + DY[d], px = x + DX[d];
                    if (inside(py, px) && can[i - 1][py][px]) can[i][y][x] = true;
                }
            }
    for (int r = 0; r < 5; r++)
        for (int c = 0; c < 5; c++)
            if (can[n - 1][r][c]) return true;
    return false;
}
int main() {
    int cases;
    cin >> cases;
    vector<string> words;
    while (cases--) {
        for (int y = 0; y < 5; y++) cin >> board[y];
        int count;
        cin >> count;
        words.clear();
        for (int i = 0; i < count; i++) {
            string word;
            cin >> word;
            words.push_back(word);
        }
        for (auto &word : words) cout << word << (solve(word) ? " YES" : " NO") << "\n";
    }
}
