import { clearLine, moveCursor } from "node:readline";
import { createLogUpdate } from "log-update";
import stringWidth from "string-width";
import { createNarrator } from "../event-lines.ts";
import { keepBelow, print } from "../print.ts";
import type { View } from "../view.ts";
import { createBoard, updateBoard } from "./board.ts";
import { drawFrame, TICK_MS } from "./frame.ts";

/** A frame at the foot of the terminal, with finished lines scrolling above it. */
export function openLiveView(): View {
  const { stdout } = process;
  // The cursor is never hidden: after SIGKILL or Ctrl-Z nothing could bring it back.
  const update = createLogUpdate(stdout, { showCursor: true });
  const narrate = createNarrator();
  const board = createBoard(Date.now());
  let frame: string[] = [];

  const draw = (): void => {
    // A terminal that was never given a size reports zeros, and gets the finished lines only.
    if (!stdout.columns || !stdout.rows) return;
    frame = drawFrame(board, { columns: stdout.columns, rows: stdout.rows, now: Date.now() });
    update(frame.join("\n"));
  };
  const forget = (): void => {
    update.done();
    frame = [];
  };
  // A window that gets narrower folds the frame's lines, so there are more rows to erase than were drawn.
  const erase = (): void => {
    const rows = frame.reduce((sum, line) => sum + (Math.ceil(stringWidth(line) / (stdout.columns || 1)) || 1), 0);
    update.clear();
    for (let folded = rows - frame.length; folded > 0; folded--) {
      moveCursor(stdout, 0, -1);
      clearLine(stdout, 0);
    }
    frame = [];
  };
  const timer = setInterval(draw, TICK_MS).unref();
  const end = (): void => {
    clearInterval(timer);
    erase();
    keepBelow(undefined);
    stdout.off("resize", erase);
    process.off("exit", end).off("SIGCONT", forget);
  };
  keepBelow({ erase, draw });
  stdout.on("resize", erase);
  // After Ctrl-Z, the shell has written below the frame.
  process.on("exit", end).on("SIGCONT", forget);

  return {
    onEvent(event): void {
      updateBoard(board, event, Date.now());
      if (event.type !== "step") print(...narrate(event));
    },
    end,
  };
}
