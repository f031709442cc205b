import java.util.*;

public class Main {
    static char[][] board = new char[5][];
    static int[][][] memo;
    static String word;

    static boolean has(int y, int x, int at) {
        if (y < 0 || y >= 5 || x < 0 || x >= 5) return false;
        if (board[y][x] != word.charAt(at)) return false;
        if (at == word.length() - 1) return true;
        if (memo[y][x][at] != 0) return memo[y][x][at] == 1;
        boolean found = false;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                if (dy != 0 || dx != 0) found |= has(y + dy, x + dx, at + 1);
        memo[y][x][at] = found ? 1 : 2;
        return found;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int cases = in.nextInt();
        StringBuilder out = new StringBuilder();
        for (int c = 0; c < cases; c++) {
            for (int y = 0; y < 5; y++) board[y] = in.next().toCharArray();
            int count = in.nextInt();
            boolean answer = false;
            for (int w = 0; w < count; w++) {
                word = in.next();
                memo = new int[5][5][10];
                answer = false;
                for (int cell = 0; cell < 25; cell++) answer |= has(cell / 5, cell % 5, 0);
                out.append(word).append(answer ? " YES\n" : " NO\n");
            }
        }
        System.out.print(out);
    }
}
