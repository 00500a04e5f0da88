import { defineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

export default defineConfig({
  root: "page",
  plugins: [viteSingleFile()],
  build: { outDir: "../dist", emptyOutDir: true, modulePreload: false },
});
