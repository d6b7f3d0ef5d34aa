// Replaces the theme's script of this name: 1.5 MB, to draw icons that its font already holds.
