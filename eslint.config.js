import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';
import { noImportCycles } from './scripts/no-import-cycles.js';

const boundaries = [
  { sourceTag: 'app', onlyDependOnLibsWithTags: ['package'] },
  { sourceTag: 'package', onlyDependOnLibsWithTags: ['package'], notDependOnLibsWithTags: ['local-fleet'] },
  { sourceTag: 'core', onlyDependOnLibsWithTags: ['network'] },
  { sourceTag: 'charts', onlyDependOnLibsWithTags: ['network'] },
  { sourceTag: 'network', onlyDependOnLibsWithTags: [] },
  { sourceTag: 'e2e', onlyDependOnLibsWithTags: ['package'] },
];

export default defineConfig(
  { ignores: ['**/dist/', '.nx/', 'coverage/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: { console: 'readonly', process: 'readonly', URL: 'readonly' } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['apps/**/*.{ts,tsx}', 'packages/**/*.ts', 'e2e/**/*.ts'],
    plugins: { '@nx': nx },
    rules: { '@nx/enforce-module-boundaries': ['error', { depConstraints: boundaries }] },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: ['**/*.test.ts'],
    extends: [typescript.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { local: { rules: { 'no-import-cycles': noImportCycles } } },
    rules: {
      'local/no-import-cycles': 'error',
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-non-null-assertion': 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'ExportNamedDeclaration > VariableDeclaration > VariableDeclarator:not([id.typeAnnotation], [init.type="Literal"])',
          message: 'Annotate the type of an exported value.',
        },
      ],
    },
  },
  {
    // What suites share is test code too, and needs no annotations.
    files: ['e2e/suites/**/*.ts', 'e2e/fixtures/**/*.ts', 'e2e/conformance/**/*.ts', 'e2e/faults/**/*.ts'],
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'off' },
  },
);
