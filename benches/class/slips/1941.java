import java.util.*;

public class Main {
    static String[] grid = new String[5];
    static int[] picked = new int[7];
    static int answer = 0;

    static boolean connected() {
        boolean[] reached = new boolean[7];
        ArrayDeque<Integer> queue = new ArrayDeque<>();
        queue.add(0);
        reached[0] = true;
        int count = 1;
        while (!queue.isEmpty()) {
            int a = picked[queue.poll()];
            for (int i = 0; i < 7; i++) {
                int b = picked[i];
                if (!reached[i] && Math.abs(a / 5 - b / 5) + Math.abs(a % 5 - b % 5) == 1) {
                    reached[i] = true;
                    count++;
                    queue.add(i);
                }
            }
        }
        return count == 7;
    }

    static void pick(int from, int depth, int ys) {
        if (ys >= 4) return;
        if (depth == 7) {
            if (connected()) answer++;
            return;
        }
        for (int cell = from; cell < 25; cell++) {
            picked[depth] = cell;
            pick(cell + 1, depth + 1, ys + (grid[cell / 5].charAt(cell % 5) == 'Y' ? 1 : 0));
        }
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        for (int y = 0; y < 5; y++) grid[y] = in.next();
        pick(0, 0, 0);
        System.out.println(answer);
    }
}
