# For RHEL 8 and later, and their rebuilds. It needs no macro that plain rpm lacks, so that the tests
# can build it anywhere.
%{!?_unitdir:%global _unitdir /usr/lib/systemd/system}

Name:           fabscan
Version:        0.1.0
Release:        1%{?dist}
Summary:        InfiniBand fabric inspection tool
License:        BSD-2-Clause
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  cmake >= 3.16
BuildRequires:  pkgconf-pkg-config
BuildRequires:  systemd-rpm-macros
BuildRequires:  rdma-core-devel
BuildRequires:  libmnl-devel
BuildRequires:  libpcap-devel
BuildRequires:  ncurses-devel
BuildRequires:  jansson-devel >= 2.11
BuildRequires:  libzstd-devel >= 1.4
BuildRequires:  zlib-devel

%description
Walks an InfiniBand fabric without changing it and without a subnet manager,
checks links, addresses, routes and counters, and records what happens when a
subnet manager fails.

%prep
%autosetup

%build
%{?set_build_flags}
cmake -S . -B build -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=None \
      -DCMAKE_INSTALL_PREFIX=%{_prefix} \
      -DCMAKE_INSTALL_DOCDIR=%{_docdir}/%{name} \
      -DFABSCAN_UNIT_DIR=%{_unitdir}
cmake --build build --verbose -- %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build
rm %{buildroot}%{_docdir}/%{name}/copyright

%check
build/fabscan --load fixtures/format-1.fab --check=links,lids,routes

%if %{defined systemd_post}
%post
%systemd_post fabscan-record.service

%preun
%systemd_preun fabscan-record.service

%postun
%systemd_postun_with_restart fabscan-record.service
%endif

%files
%license LICENSE
%doc %{_docdir}/%{name}
%{_bindir}/fabscan
%{_mandir}/man1/fabscan.1*
%{_mandir}/man5/fabscan-plan.5*
%{_datadir}/bash-completion/
%{_unitdir}/fabscan-*

%changelog
* Fri Dec 25 2026 the fabscan authors - 0.1.0-1
- First package
