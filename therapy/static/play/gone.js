import { enterChildMode } from "./child-mode.js";

enterChildMode();
