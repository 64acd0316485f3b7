import { createTheme, MantineProvider } from '@mantine/core';
import '@mantine/core/styles.css';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import './page.css';
import { Boundary } from './parts/notice.tsx';
import { takeToken } from './state/api.ts';
import { followFleet } from './state/fleet.ts';

const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: { light: 8, dark: 7 },
  defaultRadius: 'md',
  fontFamily: 'Inter, system-ui, sans-serif',
  headings: { fontWeight: '650' },
  respectReducedMotion: true,
});

takeToken();
void followFleet();
createRoot(document.getElementById('page') ?? document.body).render(
  <MantineProvider theme={theme} defaultColorScheme="auto">
    <Boundary>
      <App />
    </Boundary>
  </MantineProvider>,
);
